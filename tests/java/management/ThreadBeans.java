// The thread bean names the locks that a thread holds, frame by frame, and what it waits for.
import java.lang.management.*;
import java.util.concurrent.locks.ReentrantLock;

public class ThreadBeans extends Check {
    static class Outer {}
    static class Inner {}
    static final Object GATE = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static byte[] kept;

    static synchronized void outer() { synchronized (new Outer()) { inner(); } }

    static void inner() {
        LOCK.lock();
        synchronized (new Inner()) { synchronized (GATE) { LOCK.unlock(); } }
    }

    public static void main(String[] args) throws Throwable {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        Thread worker = new Thread(ThreadBeans::outer, "worker");
        long started = threads.getTotalStartedThreadCount();
        synchronized (GATE) {
            worker.start();
            ThreadInfo info;
            do info = threads.getThreadInfo(new long[] {worker.getId()}, true, true)[0];
            while (info.getThreadState() != Thread.State.BLOCKED || !"main".equals(info.getLockOwnerName()));
            see(info.getLockInfo().getClassName(), info.getBlockedCount() > 0, info.getBlockedTime());
            for (MonitorInfo monitor : info.getLockedMonitors()) {
                see(monitor.getClassName(), monitor.getLockedStackDepth(), monitor.getLockedStackFrame().getMethodName());
            }
            for (LockInfo lock : info.getLockedSynchronizers()) see(lock.getClassName());
            see(threads.getThreadInfo(worker.getId(), 1).getStackTrace().length, threads.findDeadlockedThreads() == null);
            see(threads.getThreadCpuTime(worker.getId()) > 0, threads.getTotalStartedThreadCount() > started);
            see(threads.getPeakThreadCount() >= threads.getThreadCount(), threads.getThreadCount() - threads.getDaemonThreadCount());
        }
        worker.join();
        see(threads.getThreadInfo(worker.getId()), threads.getThreadAllocatedBytes(1 << 30));
        long allocated = threads.getCurrentThreadAllocatedBytes();
        kept = new byte[5 << 20];
        see((threads.getCurrentThreadAllocatedBytes() - allocated) >> 20);
        see(threads.getCurrentThreadCpuTime() > 0);
    }
}

/* Expected output:
java.lang.Object true -1
ThreadBeans$Inner 0 inner
ThreadBeans$Outer 1 outer
java.lang.Class 1 outer
java.util.concurrent.locks.ReentrantLock$NonfairSync
1 true
true true
true 2
null -1
5
true
*/
