// wait gives up every level of a monitor and takes them back; notifications and time-outs are not lost.
// @stress_gc 59
import java.util.concurrent.atomic.AtomicLong;

public class WaitNotify extends Check {
    static class Buffer {
        private final Object[] items = new Object[32];
        private int count;

        synchronized void put(Object item) throws InterruptedException {
            while (count == items.length) wait();
            items[count++] = item;
            notifyAll();
        }

        synchronized Object take() throws InterruptedException {
            while (count == 0) wait();
            notifyAll();
            return items[--count];
        }
    }

    static boolean released;

    public static void main(String[] args) throws Throwable {
        Buffer buffer = new Buffer();
        AtomicLong sum = new AtomicLong();
        inParallel(4, thread -> warm(i -> {
            if (thread % 2 == 0) buffer.put(new long[] {i});
            else sum.addAndGet(((long[]) buffer.take())[0]);
        }));
        see("sum", sum);
        Object lock = new Object();
        Thread nested = start("nested", () -> {
            synchronized (lock) {
                synchronized (lock) { while (!released) lock.wait(); }
                see("still held after the inner exit", Thread.holdsLock(lock));
            }
        });
        await(nested, Thread.State.WAITING);
        System.gc();
        synchronized (lock) {
            released = true;
            lock.notify();
            await(nested, Thread.State.BLOCKED);
            see("the notifier goes on first");
        }
        nested.join();
        synchronized (lock) {
            lock.wait(5);
            lock.wait(0, 1);
            see("timed out", Thread.holdsLock(lock));
            fails("negative", () -> lock.wait(-1));
        }
    }
}

/* Expected output:
sum 143988000
the notifier goes on first
still held after the inner exit true
timed out true
negative java.lang.IllegalArgumentException timeout value is negative
*/
