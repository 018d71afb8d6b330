// java.util.concurrent under contention: maps, queues, locks, pools and thread locals.
// @stress_gc 59
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.LongStream;

public class ConcurrentLibrary extends Check {
    static long guarded;

    public static void main(String[] args) throws Throwable {
        ConcurrentHashMap<Integer, Integer> counts = new ConcurrentHashMap<>();
        ConcurrentLinkedQueue<Integer> queue = new ConcurrentLinkedQueue<>();
        ReentrantLock lock = new ReentrantLock();
        LongAdder drained = new LongAdder();
        ThreadLocal<int[]> local = ThreadLocal.withInitial(() -> new int[1]);
        CyclicBarrier barrier = new CyclicBarrier(4);
        inParallel(4, thread -> {
            barrier.await();
            for (int i = 0; i < 3_000; i++) {
                counts.merge(i % 500, 1, Integer::sum);
                queue.add(i);
                drained.add(queue.remove());
                lock.lock();
                guarded += ++local.get()[0];
                lock.unlock();
            }
        });
        see(counts.size(), counts.values().stream().distinct().toList(), drained, guarded);
        ExecutorService pool = Executors.newFixedThreadPool(2);
        see(CompletableFuture.supplyAsync(() -> 6, pool).thenCombine(CompletableFuture.supplyAsync(() -> 7, pool), (a, b) -> a * b).get());
        fails("failed task", () -> pool.submit(() -> 1 / counts.getOrDefault(-1, 0)).get());
        pool.shutdown();
        see(pool.awaitTermination(1, TimeUnit.HOURS), LongStream.range(0, 50_000).parallel().map(i -> i * i).sum());
    }
}

/* Expected output:
500 [24] 17994000 18006000
42
failed task java.util.concurrent.ExecutionException java.lang.ArithmeticException: / by zero
true 41665416675000
*/
