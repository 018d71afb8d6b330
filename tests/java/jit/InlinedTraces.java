// Inlined methods appear in stack traces with their own lines, for explicit and implicit exceptions.
// @stress_gc 101
public class InlinedTraces extends Check {
    interface Stage { int apply(int[] data, int key); }

    static class Leaf implements Stage {
        public int apply(int[] data, int key) {
            if (key == -1) throw new IllegalArgumentException();
            int element = data[key];
            return 100 / element;
        }
    }

    static class Wrapper {
        final int result;
        Wrapper(Stage stage, int[] data, int key) { result = stage.apply(data, key); }
    }

    static final Stage LEAF = new Leaf();
    static final Stage LAMBDA = (data, key) -> middle(data, key) + 1;

    static int middle(int[] data, int key) {
        if (key % 2 == 0) {
            return new Wrapper(LEAF, data, key).result;
        }
        return LEAF.apply(data, key);
    }

    static Object outer(int[] data, int key) {
        try {
            return LAMBDA.apply(data, key);
        } catch (RuntimeException thrown) {
            return thrown;
        }
    }

    static void trace(String label, int[] data, int key) { see(label, frames(((Throwable) outer(data, key)).getStackTrace())); }

    public static void main(String[] args) throws Throwable {
        int[] data = {1, 2, 0};
        // First from code that has never thrown, then from code compiled with its throws.
        for (int keys : new int[] {2, 5}) {
            warm(i -> outer(keys == 5 && i % 7 == 0 ? null : data, (i + 1) % keys - keys / 5));
            trace("thrown", data, -1);
            trace("division", data, 2);
            trace("bounds", data, 3);
            trace("null", null, 0);
        }
    }
}

/* Expected output:
thrown [apply:8, middle:26, lambda$static$0:20, outer:31, trace:37, main:44]
division [apply:10, <init>:16, middle:24, lambda$static$0:20, outer:31, trace:37, main:45]
bounds [apply:9, middle:26, lambda$static$0:20, outer:31, trace:37, main:46]
null [apply:9, <init>:16, middle:24, lambda$static$0:20, outer:31, trace:37, main:47]
thrown [apply:8, middle:26, lambda$static$0:20, outer:31, trace:37, main:44]
division [apply:10, <init>:16, middle:24, lambda$static$0:20, outer:31, trace:37, main:45]
bounds [apply:9, middle:26, lambda$static$0:20, outer:31, trace:37, main:46]
null [apply:9, <init>:16, middle:24, lambda$static$0:20, outer:31, trace:37, main:47]
*/
