// What the tests share: printing observations, and repeating a scenario until it runs as compiled code.
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

abstract class Check {
    /** More calls than any method needs to be compiled. */
    static final int HOT = 6_000;

    interface Action { void run() throws Throwable; }
    interface Step { void run(int round) throws Throwable; }
    interface Query { Object get() throws Throwable; }

    private static final List<Object[]> firstRound = new ArrayList<>();
    private static int round;
    private static int position;

    /** Prints a line. After the first round of repeat, checks that it is unchanged; so do not modify the values later. */
    static void see(Object... values) {
        if (round == 0) {
            firstRound.add(values);
            System.out.println(render(values));
        } else if (position >= firstRound.size() || !Arrays.deepEquals(firstRound.get(position++), values)) {
            // Not an exception, which the scenario might catch.
            System.out.println("round " + round + " differs: " + render(values));
            Runtime.getRuntime().halt(99);
        }
    }

    /** Runs a scenario first interpreted and at last compiled. Every round must see what the first one saw. */
    static void repeat(Action scenario) throws Throwable {
        firstRound.clear();
        for (round = 0; round < HOT; round++) {
            position = 0;
            scenario.run();
            if (round > 0 && position != firstRound.size()) throw new AssertionError("round " + round + " saw too little");
        }
        round = 0;
    }

    /** Makes code hot on harmless inputs, so that it is compiled before it meets something new. */
    static void warm(Step step) throws Throwable {
        for (int i = 0; i < 2 * HOT; i++) step.run(i);
    }

    /** Sees the result, or the exception and its message. */
    static void attempt(String label, Query query) {
        fails(label, () -> see(label, query.get()), false);
    }

    static void fails(String label, Action action) {
        fails(label, action, true);
    }

    private static void fails(String label, Action action, boolean mustThrow) {
        try {
            action.run();
            if (mustThrow) see(label, "did not throw");
        } catch (Throwable thrown) {
            see(label, thrown.getClass(), withoutAddresses(thrown.getMessage()));
        }
    }

    /** For errors whose wording is no part of the contract. */
    static void failsByType(String label, Action action) {
        try {
            action.run();
            see(label, "did not throw");
        } catch (Throwable thrown) {
            see(label, thrown.getClass());
        }
    }

    /** The frames of the test's own classes, innermost first, up to the harness. */
    static List<String> frames(StackTraceElement[] trace) {
        List<String> frames = new ArrayList<>();
        for (StackTraceElement frame : trace) {
            if (frame.getClassName().equals("Check")) break;
            frames.add(frame.getMethodName().concat(":").concat(Integer.toString(frame.getLineNumber())));
        }
        return frames;
    }

    /** Folds a value into a checksum in which every bit and the order count. */
    static long mix(long sum, long value) {
        long mixed = (sum + value) * 0x9E3779B97F4A7C15L + 1;
        return mixed ^ mixed >>> 29;
    }

    /** Runs the step on so many threads at once. An exception goes to standard error, which fails the test. */
    static void inParallel(int count, Step step) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            int index = i;
            threads[i] = start("worker", () -> step.run(index));
        }
        for (Thread thread : threads) thread.join();
    }

    static Thread start(String name, Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable thrown) {
                thrown.printStackTrace();
            }
        }, name);
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    private static String withoutAddresses(String message) {
        return message == null || message.indexOf('@') < 0 ? message : message.replaceAll("@(0x)?[0-9a-f]+", "@");
    }

    private static String render(Object[] values) {
        StringBuilder line = new StringBuilder();
        for (Object value : values) {
            String text = value instanceof Class<?> type ? type.getName() : Arrays.deepToString(new Object[] {value});
            if (line.length() > 0) line.append(' ');
            line.append(value instanceof Class ? text : text.substring(1, text.length() - 1));
        }
        return line.toString().stripTrailing();
    }
}
