// Code that inlined a call site's target sees a new one at once, also in a loop that is running.
// @stress_gc 59
import java.lang.invoke.*;

public class CallSites extends Check {
    static MethodHandle constant(int value) { return MethodHandles.constant(int.class, value); }

    static final MutableCallSite MUTABLE = new MutableCallSite(constant(1));
    static final VolatileCallSite VOLATILE = new VolatileCallSite(constant(0));
    static final SwitchPoint SWITCH = new SwitchPoint();
    static final MethodHandle CALL = MUTABLE.dynamicInvoker(), POLL = VOLATILE.dynamicInvoker();
    static final MethodHandle SWITCHED = SWITCH.guardWithTest(constant(10), constant(20));

    static int both() throws Throwable { return (int) CALL.invokeExact() + (int) SWITCHED.invokeExact(); }

    static long changesInside() throws Throwable {
        long sum = 0;
        for (int i = 0; i < 60_000; i++) {
            if (i == 50_000) MUTABLE.setTarget(constant(1000));
            sum += (int) CALL.invokeExact();
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> see(both()));
        MUTABLE.setTarget(constant(2));
        repeat(() -> see(both()));
        SwitchPoint.invalidateAll(new SwitchPoint[] {SWITCH});
        repeat(() -> see(both()));
        see(changesInside());
        Thread spinner = start("spinner", () -> { while ((int) POLL.invokeExact() == 0) Thread.onSpinWait(); });
        Thread.sleep(50);
        VOLATILE.setTarget(constant(1));
        spinner.join();
        see("spinner stopped");
    }
}

/* Expected output:
11
12
22
10100000
spinner stopped
*/
