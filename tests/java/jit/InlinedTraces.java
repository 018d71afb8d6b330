// Inlined methods appear in stack traces with their own lines, for explicit and implicit exceptions.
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
            return frames(thrown.getStackTrace());
        }
    }

    public static void main(String[] args) throws Throwable {
        int[] data = {1, 2, 0};
        warm(i -> outer(data, i & 1));
        repeat(() -> {
            see("thrown", outer(data, -1));
            see("division", outer(data, 2));
            see("bounds", outer(data, 3));
            see("null", outer(null, 0));
        });
    }
}

/* Expected output:
thrown [apply:7, middle:25, lambda$static$0:19, outer:30, lambda$main$2:40]
division [apply:9, <init>:15, middle:23, lambda$static$0:19, outer:30, lambda$main$2:41]
bounds [apply:8, middle:25, lambda$static$0:19, outer:30, lambda$main$2:42]
null [apply:8, <init>:15, middle:23, lambda$static$0:19, outer:30, lambda$main$2:43]
*/
