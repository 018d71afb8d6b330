// Plain data written before a volatile, a release or a monitor exit is seen by whoever sees that signal.
// @stress_gc 1009
import java.util.concurrent.atomic.AtomicBoolean;

public class MessagePassing extends Litmus {
    static class State extends AtomicBoolean { long data; volatile boolean ready; boolean guarded; boolean stale; }

    public static void main(String[] args) throws Throwable {
        race(State::new,
                state -> { state.data = 1; state.ready = true; },
                state -> { long early = state.data; state.stale = state.ready && state.data + early == 0; },
                state -> state.stale);
        race(State::new,
                state -> { state.data = 1; state.setRelease(true); },
                state -> { long early = state.data; state.stale = state.getAcquire() && state.data + early == 0; },
                state -> state.stale);
        race(State::new,
                state -> { state.data = 1; synchronized (state) { state.guarded = true; } },
                state -> { boolean seen; synchronized (state) { seen = state.guarded; } state.stale = seen && state.data == 0; },
                state -> state.stale);
    }
}

/* Expected output:
forbidden outcomes 0
forbidden outcomes 0
forbidden outcomes 0
*/
