import java.util.function.Supplier;

class Subject {
    static int calls;

    static long spin(Supplier<Boolean> isDone) { return Math.max(200_000, calls); }

    static String around(Runnable action, boolean goesOn) {
        Supplier<String> lambda = () -> "lambda of the second";
        return String.valueOf(2.5e100) + ", " + lambda.get();
    }

    @Deprecated(since = "first")
    String name() { return new StringBuilder("sec").append("ond").toString(); }

    static int value() { return "xx".length(); }
}
