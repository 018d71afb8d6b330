// One thread runs an initialiser while the others wait, even for methods that it has meanwhile made hot.
// @stress_gc 59
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

public class ConcurrentInitialization extends Check {
    static final int READERS = 4;
    static final CountDownLatch BEGUN = new CountDownLatch(1), ARRIVED = new CountDownLatch(READERS);
    static final AtomicInteger RUNS = new AtomicInteger();

    static class Slow {
        static int[] value = {0};
        static int read() { return value[0]; }
        static {
            RUNS.incrementAndGet();
            for (int i = 0; i < 30_000; i++) value = new int[] {fromOutside() + 1};
            BEGUN.countDown();
            try {
                ARRIVED.await();
                Thread.sleep(50);
            } catch (InterruptedException unexpected) {
                throw new AssertionError(unexpected);
            }
            value = new int[] {-value[0]};
        }
    }

    static int fromOutside() { return Slow.read(); }

    public static void main(String[] args) throws Throwable {
        Thread initialiser = start("initialiser", ConcurrentInitialization::fromOutside);
        BEGUN.await();
        int[] seen = new int[READERS];
        boolean[] interrupted = new boolean[READERS];
        inParallel(READERS, i -> {
            ARRIVED.countDown();
            Thread.currentThread().interrupt();
            seen[i] = fromOutside();
            interrupted[i] = Thread.interrupted();
        });
        initialiser.join();
        see(seen, interrupted, RUNS.get());
    }
}

/* Expected output:
[-30000, -30000, -30000, -30000] [true, true, true, true] 1
*/
