// Monitors exclude under contention, nest deeply, and keep working while their objects are hashed and moved.
// @stress_gc 59
public class Monitors extends Check {
    static final int THREADS = 4, STEPS = 15_000;
    static long shared;
    long[] own = {0};

    static synchronized void bumpShared() { shared++; }
    synchronized void bumpOwn() { own = new long[] {own[0] + 1}; }

    static int recurse(Object lock, int depth) {
        synchronized (lock) { return depth == 0 ? 0 : 1 + recurse(lock, depth - 1); }
    }

    static boolean holdAll(Object[] locks, int index) {
        if (index == locks.length) {
            System.gc();
            for (Object lock : locks) if (!Thread.holdsLock(lock)) return false;
            return true;
        }
        synchronized (locks[index] = new Object()) { return holdAll(locks, index + 1); }
    }

    public static void main(String[] args) throws Throwable {
        Monitors counter = new Monitors();
        int[] balances = {1000, 1000};
        int[] hashes = new int[THREADS];
        inParallel(THREADS, thread -> {
            for (int i = 0; i < STEPS; i++) {
                bumpShared();
                counter.bumpOwn();
                synchronized (balances) {
                    balances[i & 1] -= thread;
                    if (i % 1000 == 0) Thread.yield();
                    if (i == STEPS / 2) hashes[thread] = balances.hashCode();
                    balances[~i & 1] += thread;
                }
            }
        });
        see(shared, counter.own, balances, java.util.Arrays.stream(hashes).allMatch(hash -> hash == balances.hashCode()));
        see("recursion", recurse(counter, 500), Thread.holdsLock(counter));
        Object[] locks = new Object[100];
        see("many locks", holdAll(locks, 0), Thread.holdsLock(locks[50]));
    }
}

/* Expected output:
60000 [60000] [1000, 1000] true
recursion 500 false
many locks true false
*/
