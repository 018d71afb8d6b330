// An object published through a race shows its final fields, and what they pointed to, as its constructor left them.
// @stress_gc 1009
public class FinalFields extends Litmus {
    static class Frozen {
        final long number;
        final int[] array;
        Frozen(int seed) { number = seed; array = new int[] {seed}; }
    }
    static class State { Frozen published; boolean incomplete; }

    public static void main(String[] args) throws Throwable {
        race(State::new,
                state -> state.published = new Frozen(7),
                state -> {
                    Frozen seen = state.published;
                    state.incomplete = seen != null && (seen.number != 7 || seen.array == null || seen.array[0] != 7);
                },
                state -> state.incomplete);
    }
}

/* Expected output:
forbidden outcomes 0
*/
