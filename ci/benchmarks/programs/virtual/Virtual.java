import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads: a million parked at once, and the cost of making one and of switching between them. */
public final class Virtual {
    private static final int MILLION = 1_000_000;
    private static final int ROUNDS = 6;

    private static volatile boolean released;
    private static volatile int turn;

    interface Round { void run() throws InterruptedException; }

    public static void main(String[] args) throws InterruptedException {
        switch (args[0]) {
            case "park" -> park();
            case "create" -> measure(Virtual::create);
            case "yield" -> measure(Virtual::yieldInTurn);
            case "wake" -> wakeInTurn();
            case "handoff" -> measure(Virtual::handOff);
            default -> throw new IllegalArgumentException("expected park, create, wake, yield or handoff");
        }
        System.out.println("done");
    }

    /** Reports the mean time of a million operations, after as many rounds again to warm up. */
    private static void measure(Round round) throws InterruptedException {
        for (int i = 0; i < ROUNDS / 2; i++) round.run();
        long start = System.nanoTime();
        for (int i = 0; i < ROUNDS / 2; i++) round.run();
        System.out.println("@metric steady " + (System.nanoTime() - start) / (ROUNDS / 2) + " ns");
    }

    private static void park() throws InterruptedException {
        Thread[] threads = new Thread[MILLION];
        CountDownLatch started = new CountDownLatch(MILLION);
        for (int i = 0; i < MILLION; i++) {
            threads[i] = Thread.startVirtualThread(() -> {
                started.countDown();
                while (!released) LockSupport.park();
            });
        }
        started.await();
        released = true;
        for (Thread thread : threads) LockSupport.unpark(thread);
        for (Thread thread : threads) thread.join();
    }

    /** Each round wakes every one of a million parked threads, which parks again. */
    private static void wakeInTurn() throws InterruptedException {
        Thread[] threads = new Thread[MILLION];
        Semaphore arrivals = new Semaphore(0);
        AtomicInteger awake = new AtomicInteger();
        for (int i = 0; i < MILLION; i++) {
            threads[i] = Thread.startVirtualThread(() -> {
                for (int round = 0; ; round++) {
                    while (turn != round) LockSupport.park();
                    if (awake.incrementAndGet() % MILLION == 0) arrivals.release();
                }
            });
        }
        arrivals.acquire();
        measure(() -> {
            turn++;
            for (Thread thread : threads) LockSupport.unpark(thread);
            arrivals.acquire();
        });
    }

    private static void create() throws InterruptedException {
        for (int batch = 0; batch < 100; batch++) {
            CountDownLatch ended = new CountDownLatch(MILLION / 100);
            for (int i = 0; i < MILLION / 100; i++) Thread.startVirtualThread(ended::countDown);
            ended.await();
        }
    }

    private static void yieldInTurn() throws InterruptedException {
        Thread[] threads = new Thread[100];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Thread.startVirtualThread(() -> {
                for (int count = 0; count < MILLION / 100; count++) Thread.yield();
            });
        }
        for (Thread thread : threads) thread.join();
    }

    /** Two threads that wake each other. */
    private static void handOff() throws InterruptedException {
        Thread[] pair = new Thread[2];
        turn = 0;
        for (int i = 0; i < 2; i++) {
            int own = i;
            pair[i] = Thread.ofVirtual().unstarted(() -> {
                for (int next = own; next < MILLION; next += 2) {
                    while (turn != next) LockSupport.park();
                    turn = next + 1;
                    LockSupport.unpark(pair[1 - own]);
                }
            });
        }
        for (Thread thread : pair) thread.start();
        for (Thread thread : pair) thread.join();
    }
}
