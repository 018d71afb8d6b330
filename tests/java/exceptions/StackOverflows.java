// Runaway recursion throws a catchable error in every tier, runs finally blocks, releases monitors, and can recur.
// @options -Xss256k
// @stress_gc 503
// @stress_deopt 1009
import java.lang.reflect.InvocationTargetException;

public class StackOverflows extends Check {
    static final Object LOCK = new Object();
    static int entered, left;

    static long plain(long a, long b) { return plain(b, a + 1) + a; }
    static Object allocating(Object previous) { return allocating(new Object[] {previous}).toString(); }
    static int bounded(int depth) { return depth == 0 ? 0 : bounded(depth - 1) + 1; }
    public static void reflective() throws Exception { StackOverflows.class.getMethod("reflective").invoke(null); }

    static void guarded() {
        synchronized (LOCK) {
            entered++;
            try { guarded(); } finally { left++; }
        }
    }

    static boolean overflows(Action action) throws Throwable {
        try {
            action.run();
            return false;
        } catch (StackOverflowError | InvocationTargetException thrown) {
            Throwable cause = thrown;
            while (cause.getCause() != null) cause = cause.getCause();
            return cause instanceof StackOverflowError && cause.getMessage() == null;
        }
    }

    public static void main(String[] args) throws Throwable {
        int overflows = 0;
        for (int i = 0; i < 30; i++) {
            if (overflows(() -> plain(0, 1))) overflows++;
            if (overflows(() -> allocating(null))) overflows++;
            if (overflows(StackOverflows::guarded)) overflows++;
        }
        see("overflows", overflows, entered == left, Thread.holdsLock(LOCK), bounded(500));
        see("through reflection", overflows(StackOverflows::reflective));
        try {
            plain(0, 0);
        } catch (StackOverflowError error) {
            see("trace", error.getStackTrace().length > 500, error.getStackTrace()[100]);
        }
        Thread roomy = new Thread(null, () -> see("a larger stack", bounded(100_000)), "roomy", 64 << 20);
        roomy.start();
        roomy.join();
        inParallel(1, i -> see("another thread", overflows(() -> plain(0, 1))));
    }
}

/* Expected output:
overflows 90 true false 500
through reflection true
trace true StackOverflows.plain(StackOverflows.java:11)
a larger stack 100000
another thread true
*/
