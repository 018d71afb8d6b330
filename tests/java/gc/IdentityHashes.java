// An identity hash survives moving, promotion, compaction and locking, and a clone gets its own.
// @options -Xmx32m -Xmn2m
import java.util.*;

public class IdentityHashes extends Check {
    static final int COUNT = 20_000;
    static class Full { long a = 1, b = 2; }
    static Object sink;

    static Object create(int i) {
        return switch (i % 4) { case 0 -> new Object(); case 1 -> new Full(); case 2 -> new byte[i % 23]; default -> new Object[i % 5]; };
    }

    public static void main(String[] args) throws Throwable {
        Object[] objects = new Object[COUNT];
        int[] hashes = new int[COUNT];
        for (int i = 0; i < COUNT; i++) {
            objects[i] = create(i);
            sink = new byte[300];
            if (i % 3 == 0) hashes[i] = objects[i].hashCode();
        }
        for (int pass = 1; pass <= 3; pass++) {
            int changed = 0;
            for (int i = 0; i < COUNT; i++) {
                synchronized (objects[i]) {
                    if (i % 3 == pass) hashes[i] = System.identityHashCode(objects[i]);
                    if (i % 3 <= pass && hashes[i] != objects[i].hashCode()) changed++;
                }
                if (objects[i] instanceof Full full && full.a + full.b != 3) changed++;
            }
            see("changed", changed);
            System.gc();
        }
        see("well spread", Arrays.stream(hashes).distinct().count() > COUNT * 0.99, Arrays.stream(hashes).allMatch(hash -> hash >= 0));
        int sameAsClone = 0;
        for (int i = 2; i < COUNT; i += 4) if (((byte[]) objects[i]).clone().hashCode() == hashes[i]) sameAsClone++;
        see("clones", sameAsClone < 5, System.identityHashCode(null));
    }
}

/* Expected output:
changed 0
changed 0
changed 0
well spread true true
clones true 0
*/
