// Monitors taken by compiled and inlined code are released by exceptions and survive deoptimisation and inflation.
// @stress_gc 101
public class CompiledMonitors extends Check {
    static final RuntimeException FAILURE = new RuntimeException("failure");
    int count;

    synchronized int inner(int event, Object other) throws InterruptedException {
        synchronized (other) {
            count++;
            if (event == 1) throw FAILURE;
            if (event == 2) see("held", Thread.holdsLock(this), Thread.holdsLock(other), Thread.holdsLock(CompiledMonitors.class));
            if (event == 3) wait(1);
            if (event == 4) System.gc();
            if (event == 5) count += other.hashCode() == System.identityHashCode(other) ? 10 : 0;
            return count;
        }
    }

    static synchronized int outer(CompiledMonitors target, int event) throws InterruptedException {
        synchronized (target) { return target.inner(event, new Object()); }
    }

    static int neverShared(int event) throws InterruptedException { return outer(new CompiledMonitors(), event); }

    public static void main(String[] args) throws Throwable {
        CompiledMonitors shared = new CompiledMonitors();
        for (int i = 1; i <= 5; i++) {
            int event = i;
            warm(round -> { outer(shared, 0); neverShared(0); });
            attempt("shared", () -> outer(shared, event));
            attempt("never shared", () -> neverShared(event));
            inParallel(1, thread -> outer(shared, 0));
        }
        repeat(() -> {
            fails("hot throw", () -> outer(shared, 1));
            see(Thread.holdsLock(shared), Thread.holdsLock(CompiledMonitors.class));
        });
    }
}

/* Expected output:
shared java.lang.RuntimeException failure
never shared java.lang.RuntimeException failure
held true true true
shared 24003
held true true true
never shared 1
shared 36005
never shared 1
shared 48007
never shared 1
shared 60019
never shared 11
hot throw java.lang.RuntimeException failure
false false
*/
