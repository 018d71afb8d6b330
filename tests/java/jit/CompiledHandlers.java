// A handler in compiled code gets the right exception and the locals as they were at the throw.
public class CompiledHandlers extends Check {
    static class Signal extends RuntimeException {
        final int code;
        Signal(int code) { super(null, null, false, false); this.code = code; }
    }
    static class Urgent extends Signal { Urgent(int code) { super(code); } }
    static final Error FATAL = new Error();
    static int effects;

    static int raise(int kind) {
        if (kind == 1) throw new Signal(10);
        if (kind == 2) throw new Urgent(20);
        if (kind == 3) throw FATAL;
        return kind;
    }

    static int deep(int depth, int kind) {
        try {
            return depth == 0 ? raise(kind) : deep(depth - 1, kind) + 1;
        } catch (IllegalStateException never) {
            return -1;
        } finally {
            effects++;
        }
    }

    static long select(int first, int second, int[] array) {
        int progress = 0;
        double real = 0.5;
        long wide = 1L << 35;
        try {
            try {
                progress = 1;
                real += raise(first);
                progress = 2;
                wide += deep(3, second);
                progress = 3;
                array[0] = progress++;
                array[1] = progress++;
            } catch (Urgent urgent) {
                progress += urgent.code;
                raise(second);
            }
        } catch (Signal signal) {
            progress += 10 * signal.code;
        } catch (ArrayIndexOutOfBoundsException outside) {
            progress += 1000 * array[0];
        }
        return wide + progress * 10 + (long) (real * 2);
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> select(0, 0, new int[2]));
        repeat(() -> {
            effects = 0;
            int[] two = new int[2];
            see(select(0, 0, two), select(1, 0, two), select(2, 0, two), select(2, 1, two), select(4, 2, two), select(0, 0, new int[1]));
            fails("unhandled", () -> select(0, 3, two));
            see("finally blocks", effects);
        });
    }
}

/* Expected output:
34359738422 34359739379 34359738579 34359739579 34359740597 34359768422
unhandled java.lang.Error null
finally blocks 16
*/
