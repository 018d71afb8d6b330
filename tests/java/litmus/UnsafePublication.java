// An object published through a race may show default values, but never a wrong class, a wrong length or old memory.
// @options -Xmx32m -Xmn2m
// @stress_gc 1009
public class UnsafePublication extends Litmus {
    static class Plain { int value = 7; Object self = this; int kind() { return 1; } }
    static class State { Object object; long[] array; boolean corrupt; }

    static boolean corrupt(Object object, long[] array) {
        if (array != null && (array.length != 5 || array[0] != 0 || (array[4] | 7) != 7)) return true;
        if (object == null) return false;
        if (!(object instanceof Plain plain)) return true;
        Object self = plain.self;
        return plain.kind() != 1 || (plain.value | 7) != 7 || self != null && self != plain;
    }

    public static void main(String[] args) throws Throwable {
        race(State::new,
                state -> { state.object = new Plain(); state.array = new long[] {0, -1, -1, -1, 7}; },
                state -> state.corrupt = corrupt(state.object, state.array),
                state -> state.corrupt);
    }
}

/* Expected output:
forbidden outcomes 0
*/
