// Several threads allocate and swap structures while collections stop them all.
// @options -Xmx32m -Xmn2m
// @stress_gc 503
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;

public class ParallelMutators extends Check {
    record Cell(Cell next, int[] data) {}

    static Cell list(int seed) {
        Cell list = null;
        for (int i = 0; i < 10; i++) {
            int[] data = new int[1 + (seed + i) % 40];
            data[data.length - 1] = data.length;
            list = new Cell(list, data);
        }
        return list;
    }

    static boolean intact(Cell list) {
        int length = 0;
        for (; list != null; list = list.next) if (list.data[list.data.length - 1] == list.data.length) length++;
        return length == 10;
    }

    public static void main(String[] args) throws Throwable {
        AtomicReferenceArray<Cell> exchange = new AtomicReferenceArray<>(257);
        for (int i = 0; i < exchange.length(); i++) exchange.set(i, list(i));
        AtomicInteger good = new AtomicInteger();
        for (int wave = 0; wave < 3; wave++) {
            inParallel(4, thread -> {
                for (int i = 0; i < 1000; i++) {
                    if (intact(exchange.getAndSet(i * (thread + 1) % exchange.length(), list(i)))) good.incrementAndGet();
                    if (i == 500 && thread == 0) System.gc();
                }
            });
        }
        see("intact lists", good);
    }
}

/* Expected output:
intact lists 12000
*/
