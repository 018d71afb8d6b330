// The class that the agent tests redefine. `second/Subject.java` has other code, in another order.
import java.util.function.Supplier;

class Subject {
    static int calls;

    static int value() { return 1; }

    @Deprecated(since = "first")
    String name() { return "first"; }

    /** Nothing after the call has been resolved when it returns for the first time. */
    static String around(Runnable action, boolean goesOn) {
        action.run();
        if (!goesOn) return "";
        Supplier<String> lambda = () -> "lambda of the first";
        try {
            throw new IllegalStateException("thrown in the first");
        } catch (IllegalStateException caught) {
            return caught.getMessage() + ", " + lambda.get() + ", " + 1234567890123L * value();
        }
    }

    static long spin(Supplier<Boolean> isDone) {
        long last = 0;
        for (int turn = 0; !isDone.get() || turn < 100_000; turn++) last = 100 + value();
        return last;
    }
}
