// Thread.stop reaches a thread wherever it is, suspend holds one still, and another thread's stack can be read.
// @jdk 17
@SuppressWarnings({"removal", "deprecation"})
public class StopAndSuspend extends Check {
    static volatile long turns;

    static void spin() { while (true) turns++; }

    static Thread victim(String label, Action action) { return start(label, () -> failsByType(label, action)); }

    static void stop(Thread thread) throws InterruptedException {
        thread.stop();
        thread.join();
    }

    public static void main(String[] args) throws Throwable {
        Thread spinning = victim("spinning", StopAndSuspend::spin);
        while (turns < 100_000) Thread.yield();
        spinning.suspend();
        see("trace", spinning.getStackTrace()[0].getMethodName());
        long before = turns;
        Thread.sleep(20);
        System.gc();
        see("suspended", turns == before);
        spinning.resume();
        while (turns == before) Thread.yield();
        stop(spinning);

        Thread sleeping = victim("sleeping", () -> Thread.sleep(Long.MAX_VALUE));
        await(sleeping, Thread.State.TIMED_WAITING);
        see("listed", Thread.getAllStackTraces().get(sleeping)[0].getMethodName());
        stop(sleeping);
        see("ended", sleeping.getStackTrace().length, Thread.getAllStackTraces().containsKey(sleeping));

        Object lock = new Object();
        Thread waiting = victim("waiting", () -> { synchronized (lock) { lock.wait(); } });
        await(waiting, Thread.State.WAITING);
        stop(waiting);
        synchronized (lock) { see("the monitor is free"); }

        Thread unborn = new Thread(() -> see("must not run"));
        unborn.stop();
        unborn.start();
        unborn.join();
        failsByType("itself", Thread.currentThread()::stop);
    }
}

/* Expected output:
trace spin
suspended true
spinning java.lang.ThreadDeath
listed sleep
sleeping java.lang.ThreadDeath
ended 0 false
waiting java.lang.ThreadDeath
the monitor is free
itself java.lang.ThreadDeath
*/
