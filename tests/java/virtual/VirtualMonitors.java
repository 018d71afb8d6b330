// With one carrier, virtual threads can only get past each other if they leave it inside monitors and in Object.wait.
// @jdk 25..
// @options -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// @stress_gc 499
import java.util.*;

public class VirtualMonitors extends Check {
    static final Object LOCK = new Object();
    static int count, turn;

    static synchronized void addInMethod() {
        int seen = count;
        synchronized (VirtualMonitors.class) { Thread.yield(); }
        count = seen + 1;
    }

    static void addInBlock() {
        synchronized (VirtualMonitors.class) {
            int seen = count;
            Thread.yield();
            count = seen + 1;
        }
    }

    static void takeTurn(int own, int players) throws InterruptedException {
        synchronized (LOCK) {
            synchronized (LOCK) {
                while (turn % players != own) LOCK.wait();
            }
            turn++;
            LOCK.notifyAll();
        }
    }

    static Thread virtual(Action action) {
        return Thread.startVirtualThread(() -> {
            try {
                action.run();
            } catch (Throwable thrown) {
                thrown.printStackTrace();
            }
        });
    }

    /** The first thread is a platform thread. */
    static void together(int threads, Step step) throws InterruptedException {
        List<Thread> all = new ArrayList<>(List.of(start("platform", () -> step.run(0))));
        for (int i = 1; i < threads; i++) {
            int index = i;
            all.add(virtual(() -> step.run(index)));
        }
        for (Thread thread : all) thread.join();
    }

    static void waitAndReport(String label, long timeout) {
        synchronized (LOCK) {
            fails(label, () -> LOCK.wait(timeout));
            see(label, Thread.holdsLock(LOCK), Thread.interrupted());
        }
    }

    public static void main(String[] args) throws Throwable {
        together(8, index -> {
            for (int i = 0; i < 600; i++) {
                addInMethod();
                addInBlock();
            }
        });
        see("count", count);
        together(4, index -> { for (int i = 0; i < 1500; i++) takeTurn(index, 4); });
        see("turns", turn);

        virtual(() -> waitAndReport("timed out", 5)).join();
        Thread waiter = virtual(() -> waitAndReport("interrupted", 0));
        await(waiter, Thread.State.WAITING);
        see(waiter.getStackTrace()[0].getMethodName());
        synchronized (LOCK) {
            waiter.interrupt();
            await(waiter, Thread.State.BLOCKED);
        }
        waiter.join();

        waiter = virtual(() -> waitAndReport("notified and interrupted", 1_000_000));
        await(waiter, Thread.State.TIMED_WAITING);
        synchronized (LOCK) {
            LOCK.notify();
            see(waiter.getState());
            waiter.interrupt();
        }
        waiter.join();

        Thread blocked;
        synchronized (LOCK) {
            blocked = virtual(() -> waitAndReport("entered", 1));
            await(blocked, Thread.State.BLOCKED);
            virtual(() -> see("another runs", Thread.holdsLock(LOCK))).join();
            see(blocked.getStackTrace()[0].getMethodName());
        }
        blocked.join();
    }
}

/* Expected output:
count 9600
turns 6000
timed out did not throw
timed out true false
wait0
interrupted java.lang.InterruptedException null
interrupted true false
BLOCKED
notified and interrupted did not throw
notified and interrupted true true
another runs false
waitAndReport
entered did not throw
entered true false
*/
