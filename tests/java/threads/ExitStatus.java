// System.exit, from a hot loop on another thread, runs the hooks but no finally block, and sets the status.
// @status 42
// @stress_gc 59
public class ExitStatus extends Check {
    static Object sink;

    public static void main(String[] args) throws Throwable {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> see("hook", sink)));
        Thread quitter = start("quitter", () -> {
            try {
                for (int i = 0; ; i++) {
                    sink = new int[] {i};
                    if (i == 50_000) System.exit(256 + 42);
                }
            } finally {
                see("finally");
            }
        });
        quitter.join();
        see("main went on");
    }
}

/* Expected output:
hook [50000]
*/
