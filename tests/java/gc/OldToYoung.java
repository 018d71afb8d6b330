// A young object is kept alive by an old one, however the reference was stored.
// @options -Xmx32m -Xmn2m -XX:MaxTenuringThreshold=2
// @stress_gc 503
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;

public class OldToYoung extends Check {
    static final int SLOTS = 500, ROUNDS = 30;
    static class Holder { Object plain; volatile Object ordered; Object reflected; final AtomicReference<Object> atomic = new AtomicReference<>(); }
    static Object root, sink;

    static int value(Object reference) { return ((int[]) reference)[0]; }

    public static void main(String[] args) throws Throwable {
        Holder[] holders = new Holder[SLOTS];
        Arrays.setAll(holders, i -> new Holder());
        Object[] stored = new Object[SLOTS], copied = new Object[SLOTS], large = new Object[SLOTS * 1000];
        AtomicReferenceArray<Object> swapped = new AtomicReferenceArray<>(SLOTS);
        java.lang.reflect.Field reflected = Holder.class.getDeclaredField("reflected");
        System.gc();
        int intact = 0;
        for (int round = 0; round < ROUNDS; round++) {
            root = new int[] {round};
            for (int i = 0; i < SLOTS; i++) {
                int mark = round * SLOTS + i;
                Holder holder = holders[i];
                holder.plain = new int[] {mark};
                holder.ordered = new int[] {mark};
                holder.atomic.compareAndSet(holder.atomic.get(), new int[] {mark});
                reflected.set(holder, new int[] {mark});
                stored[i] = new int[] {mark};
                large[i * 1000 + 999] = new int[] {mark};
                swapped.getAndSet(i, new int[] {mark});
                System.arraycopy(new Object[] {new int[] {mark}}, 0, copied, i, 1);
            }
            for (int i = 0; i < 600; i++) sink = new byte[4096];
            for (int i = 0; i < SLOTS; i++) {
                Holder holder = holders[i];
                for (Object reference : new Object[] {holder.plain, holder.ordered, holder.atomic.get(), holder.reflected, stored[i],
                        large[i * 1000 + 999], swapped.get(i), copied[i]}) {
                    if (value(reference) == value(root) * SLOTS + i) intact++;
                }
            }
        }
        see("intact", intact, "of", 8 * SLOTS * ROUNDS);
    }
}

/* Expected output:
intact 120000 of 120000
*/
