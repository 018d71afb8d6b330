// Large arrays and long chains are collected and traced within a small heap, and reused memory comes back zeroed.
// @options -Xmx48m
// @stress_gc 1009
import java.util.Arrays;

public class LargeObjects extends Check {
    record Link(Link next, int value) {}

    public static void main(String[] args) throws Throwable {
        Link chain = null;
        for (int i = 0; i < 300_000; i++) chain = new Link(chain, i);
        long[][] recent = new long[3][];
        int dirty = 0, damaged = 0;
        for (int i = 0; i < 120; i++) {
            long[] old = recent[i % 3], fresh = new long[1000 << i % 10];
            for (int j = 0; j < fresh.length; j += 251) {
                if (fresh[j] != 0) dirty++;
                fresh[j] = i + 1;
            }
            for (int j = 0; old != null && j < old.length; j += 251) if (old[j] != i - 2) damaged++;
            recent[i % 3] = fresh;
        }
        Arrays.fill(recent, null);
        System.gc();
        long sum = 0;
        for (Link link = chain; link != null; link = link.next) sum += link.value;
        see("dirty", dirty, "damaged", damaged, "chain", sum, "room for", new byte[20 << 20].length);
        Runtime runtime = Runtime.getRuntime();
        see(runtime.freeMemory() <= runtime.totalMemory(), runtime.totalMemory() <= runtime.maxMemory(), runtime.maxMemory() <= 48 << 20);
    }
}

/* Expected output:
dirty 0 damaged 0 chain 44999850000 room for 20971520
true true true
*/
