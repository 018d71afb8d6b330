// Blocked threads can be inspected from outside: their stacks, their monitors, and the cycle between them.
// @stress_gc 59
import java.lang.management.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

public class DeadlockDetection extends Check {
    static void both(Object first, Object second, CountDownLatch ready) throws InterruptedException {
        synchronized (first) {
            ready.countDown();
            ready.await();
            synchronized (second) { first.hashCode(); }
        }
    }

    static Thread daemon(String name, Action action) {
        Thread thread = new Thread(() -> fails(name, action), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Throwable {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        warm(i -> both(new Object(), new Object(), new CountDownLatch(1)));
        see("before", threads.findDeadlockedThreads());
        Object a = new int[0], b = new StringBuilder();
        CountDownLatch ready = new CountDownLatch(2);
        Thread one = daemon("one", () -> both(a, b, ready)), two = daemon("two", () -> both(b, a, ready));
        while (threads.findMonitorDeadlockedThreads() == null) Thread.sleep(1);
        see("after", threads.findDeadlockedThreads().length);
        for (ThreadInfo info : threads.getThreadInfo(new long[] {one.getId(), two.getId()}, true, false)) {
            MonitorInfo held = info.getLockedMonitors()[0];
            see(info.getThreadName(), info.getThreadState(), info.getLockInfo().getClassName(), info.getLockOwnerName(), held.getClassName(), held.getLockedStackDepth());
        }
        see(one.getStackTrace()[0].getMethodName(), Thread.getAllStackTraces().get(two)[0].getMethodName());
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        Thread parked = daemon("parked", lock::lock);
        await(parked, Thread.State.WAITING);
        see("parked on a lock of", threads.getThreadInfo(parked.getId()).getLockOwnerName());
    }
}

/* Expected output:
before null
after 2
one BLOCKED java.lang.StringBuilder two [I 0
two BLOCKED [I one java.lang.StringBuilder 0
both both
parked on a lock of main
*/
