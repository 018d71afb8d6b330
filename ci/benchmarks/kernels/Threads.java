import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.List;

/** Locks, atomics and work shared between threads. */
final class Threads {
    /** Monitors that no other thread wants, entered once and again. */
    static final class Monitor extends Kernel {
        static final class Counter {
            long count;

            synchronized void add(int amount) { count += amount; }
            synchronized void addTwice(int amount) { add(amount); add(amount); }
        }

        final Counter[] counters = {new Counter(), new Counter()};

        Monitor() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            counters[0].count = counters[1].count = 0;
            for (int i = 0; i < 10_000; i++) {
                counters[i & 1].add(i);
                counters[i >> 1 & 1].addTwice(1);
            }
            return counters[0].count * 31 + counters[1].count;
        }
    }

    /** Atomics, a volatile field, a ReentrantLock and a ThreadLocal, all without contention. */
    static final class Atomics extends Kernel {
        final AtomicLong total = new AtomicLong();
        final AtomicInteger highest = new AtomicInteger();
        final ReentrantLock lock = new ReentrantLock();
        final ThreadLocal<int[]> local = new ThreadLocal<>();
        volatile int last;

        Atomics() {
            super(Kind.PLAIN);
            local.set(new int[] {3});
        }

        @Override long round() {
            total.set(0);
            highest.set(0);
            for (int i = 0; i < 8000; i++) {
                total.addAndGet(local.get()[0]);
                highest.compareAndSet(i, i + 1);
                lock.lock();
                try {
                    last = i;
                } finally {
                    lock.unlock();
                }
            }
            return total.get() + highest.get() + last;
        }
    }

    /** Two pool threads that share a monitor and a concurrent map. */
    static final class Contended extends Kernel {
        final ExecutorService pool = Executors.newFixedThreadPool(2, task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        });
        final ConcurrentHashMap<Integer, Integer> counts = new ConcurrentHashMap<>();
        long total;

        Void work() {
            for (int i = 0; i < 3000; i++) {
                counts.merge(i & 63, 1, Integer::sum);
                synchronized (this) {
                    total += i;
                }
            }
            return null;
        }

        Contended() {
            super(Kind.LIBRARY);
        }

        @Override long round() throws Exception {
            counts.clear();
            total = 0;
            for (Future<Void> done : pool.invokeAll(List.<Callable<Void>>of(this::work, this::work))) done.get();
            return total + counts.hashCode();
        }
    }
}
