// What the program moves about while the old generation is being marked and evacuated stays alive, and the rest goes.
// @options -Xmx32m -Xmn1m -XX:MaxTenuringThreshold=1 -XX:MaxGCPauseMillis=1
// @stress_gc 1009
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicReferenceArray;

public class MovingTargets extends Check {
    static final int SLOTS = 2048;

    static class Item {
        final int name;
        final int[] payload = new int[100];
        Item partner;
        Class<?> type;

        Item(int name) {
            Arrays.fill(payload, this.name = name);
        }

        void check() {
            if (payload[0] != name || payload[99] != name || type != null && type != Item.class) throw new AssertionError(name);
        }
    }

    static final Item[] plain = new Item[SLOTS];
    static final AtomicReferenceArray<Item> atomic = new AtomicReferenceArray<>(SLOTS);
    static final Reference<?>[] weak = new Reference<?>[SLOTS];
    static final Random random = new Random(1);
    static int names;

    /** Takes the only reference to an item out of one old object and puts it in another, by each kind of store. */
    static void shuffle() {
        int from = random.nextInt(SLOTS - 1), to = random.nextInt(SLOTS - 1);
        Item carried = plain[from];
        System.arraycopy(plain, to, plain, from, 1);
        plain[to] = atomic.getAndSet(from, carried);
        Item partner = plain[from].partner;
        plain[from].partner = null;
        if (partner != null) (plain[to].partner = partner).check();
        plain[to].type = Item.class;
        plain[to].check();
        // An item that was only weakly reachable comes back to life.
        if (weak[to] != null && weak[to].get() instanceof Item revived) (plain[from].partner = revived).partner = null;
        weak[from] = new WeakReference<>(plain[from + 1]);
        plain[from + 1] = new Item(names++);
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < SLOTS; i++) {
            plain[i] = new Item(names++);
            atomic.set(i, new Item(names++));
        }
        Reference<Item> dropped = new WeakReference<>(new Item(-1));
        System.gc();
        warm(i -> { for (int step = 0; step < 10; step++) shuffle(); });
        long sum = 0;
        for (int i = 0; i < SLOTS; i++) sum = sum * 31 + plain[i].name + atomic.get(i).name;
        see(sum, dropped.get());
    }
}

/* Expected output:
6697859387816778440 null
*/
