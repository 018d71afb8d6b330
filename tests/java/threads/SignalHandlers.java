// Java handlers get their signals, the VM keeps its own, and SIGTERM runs the shutdown hooks.
// @status 143
import java.util.concurrent.SynchronousQueue;
import sun.misc.Signal;
import sun.misc.SignalHandler;

public class SignalHandlers extends Check {
    public static void main(String[] args) throws Throwable {
        SynchronousQueue<String> arrivals = new SynchronousQueue<>();
        SignalHandler handler = signal -> start("relay", () -> arrivals.put(signal.getName()));
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals("Signal Dispatcher")) see(thread.getThreadGroup().getName(), thread.getPriority(), thread.isDaemon());
        }
        Signal user = new Signal("USR1");
        see(user.getNumber(), new Signal("WINCH").getNumber(), new Signal("CLD").getNumber());
        see("first handler", Signal.handle(user, handler) == SignalHandler.SIG_DFL);
        for (int i = 0; i < 2; i++) {
            Signal.raise(user);
            see("arrived", arrivals.take());
        }
        see("replaced", Signal.handle(user, SignalHandler.SIG_IGN) == handler);
        fails("unknown", () -> new Signal("NONE"));
        fails("reserved", () -> Signal.handle(new Signal("QUIT"), handler));
        fails("uncatchable", () -> Signal.handle(new Signal("KILL"), handler));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> see("hook")));
        Signal.raise(new Signal("TERM"));
        Thread.sleep(Long.MAX_VALUE);
    }
}

/* Expected output:
system 9 true
10 28 17
first handler true
arrived USR1
arrived USR1
replaced true
unknown java.lang.IllegalArgumentException Unknown signal: NONE
reserved java.lang.IllegalArgumentException Signal already used by VM or OS: SIGQUIT
uncatchable java.lang.IllegalArgumentException Signal already used by VM or OS: SIGKILL
hook
*/
