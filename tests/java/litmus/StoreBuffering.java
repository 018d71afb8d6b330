// Two threads each write a volatile and read the other's: at least one must see the other's write.
// @hardware qemu lets a load overtake the store before it
// @stress_gc 503
public class StoreBuffering extends Litmus {
    static class State { volatile int x, y; int first, second; }

    public static void main(String[] args) throws Throwable {
        race(State::new,
                state -> { state.x = 1; state.first = state.y; },
                state -> { state.y = 1; state.second = state.x; },
                state -> state.first == 0 && state.second == 0);
    }
}

/* Expected output:
forbidden outcomes 0
*/
