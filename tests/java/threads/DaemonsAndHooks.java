// The VM waits for ordinary threads, then runs the shutdown hooks, and leaves daemons behind whatever they are doing.
// @stress_gc 19
public class DaemonsAndHooks extends Check {
    static volatile Object sink;

    static void daemon(Action action) {
        Thread thread = new Thread(() -> fails("daemon ended", action));
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Throwable {
        Thread main = Thread.currentThread();
        see(main, main.isDaemon(), main.getThreadGroup().getParent().getName());
        daemon(() -> Thread.sleep(Long.MAX_VALUE));
        daemon(() -> { for (long i = 0; ; i++) if (i == -1) return; });
        daemon(() -> { while (true) { sink = new int[8]; Thread.yield(); } });
        Thread removed = new Thread(() -> see("removed hook"));
        Runtime runtime = Runtime.getRuntime();
        runtime.addShutdownHook(removed);
        runtime.addShutdownHook(new Thread(() -> {
            see("hook", main.isAlive());
            fails("too late", () -> runtime.addShutdownHook(new Thread()));
        }));
        see("removed", runtime.removeShutdownHook(removed));
        start("child", () -> {
            main.join();
            Thread child = Thread.currentThread();
            start("grandchild", () -> {
                child.join();
                see("last ordinary thread");
            });
        });
        see("main returns");
    }
}

/* Expected output:
Thread[main,5,main] false system
removed true
main returns
last ordinary thread
hook false
too late java.lang.IllegalStateException Shutdown in progress
*/

/* Since JDK 21:
@@ 1 1
Thread[#1,main,5,main] false system
*/

/* Since JDK 25:
@@ 1 1
Thread[#3,main,5,main] false system
*/
