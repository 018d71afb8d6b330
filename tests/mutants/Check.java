// What mutants get in place of the Java tests' base class: it is shared between loaders, silent, and repeats little.
import java.util.List;

public abstract class Check {
    public interface Action { void run() throws Throwable; }
    public interface Step { void run(int round) throws Throwable; }
    public interface Query { Object get() throws Throwable; }

    public static void see(Object... values) {}

    public static void repeat(Action scenario) throws Throwable { scenario.run(); }

    public static void warm(Step step) throws Throwable { inParallel(3, step); }

    public static void inParallel(int count, Step step) throws Throwable {
        for (int i = 0; i < Math.min(count, 3); i++) step.run(i);
    }

    public static void attempt(String label, Query query) { fails(label, query::get); }

    public static void failsByType(String label, Action action) { fails(label, action); }

    public static void fails(String label, Action action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            thrown.getMessage();
        }
    }

    public static List<String> frames(StackTraceElement[] trace) { return List.of(); }

    public static long mix(long sum, long value) { return sum * 31 + value; }
}
