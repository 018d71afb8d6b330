// An uncaught exception ends its thread; in main it gives status 1, once the other threads have finished.
// @status 1
// @stderr Exception in thread "unlucky" java.lang.Error: in a thread
// @stderr Exception in thread "main" java.lang.IllegalStateException: in main
// @stderr at Uncaught.step(Uncaught.java:
// @stderr Caused by: java.lang.ArithmeticException: / by zero
// @stress_gc 59
public class Uncaught extends Check {
    static int[] step(int divisor) {
        try {
            return new int[] {100 / divisor};
        } catch (ArithmeticException cause) {
            throw new IllegalStateException("in main", cause);
        }
    }

    public static void main(String[] args) throws Throwable {
        Thread unlucky = new Thread(() -> { throw new Error("in a thread"); }, "unlucky");
        unlucky.start();
        unlucky.join();
        Thread handled = new Thread(() -> step(0), "handled");
        handled.setUncaughtExceptionHandler((thread, thrown) -> see("handler", thread.getName(), thread.isAlive(), thrown));
        handled.start();
        handled.join();
        Thread main = Thread.currentThread();
        start("survivor", () -> {
            main.join();
            see("outlived main", main.getState());
        });
        for (int i = 50_000; ; i--) step(i);
    }
}

/* Expected output:
handler handled true java.lang.IllegalStateException: in main
outlived main TERMINATED
*/
