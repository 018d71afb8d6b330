// A finalizer runs once, even for objects that compiled code never lets escape, and may bring its object back.
import java.lang.ref.*;
import java.util.concurrent.atomic.AtomicInteger;

@SuppressWarnings("deprecation")
public class Finalization extends Check {
    static final AtomicInteger COUNTED = new AtomicInteger(), REVIVALS = new AtomicInteger();
    static volatile Phoenix revived;
    static Reference<Object> weak, phantom;

    static class Counted {
        @Override protected void finalize() {
            COUNTED.incrementAndGet();
            throw new IllegalStateException("ignored");
        }
    }
    static class Heir extends Counted {}

    static class Phoenix {
        final int[] payload = {42};
        @Override protected void finalize() {
            REVIVALS.incrementAndGet();
            revived = this;
        }
    }

    static void abandon(ReferenceQueue<Object> queue) {
        Phoenix phoenix = new Phoenix();
        weak = new WeakReference<>(phoenix);
        phantom = new PhantomReference<>(phoenix, queue);
    }

    static void inspect() { see("revived", revived.payload, "weak", weak.get(), "phantom intact", phantom.refersTo(revived)); }

    public static void main(String[] args) throws Throwable {
        warm(i -> new Heir());
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        abandon(queue);
        while (COUNTED.get() < 2 * HOT || revived == null) {
            System.gc();
            System.runFinalization();
        }
        inspect();
        revived = null;
        do System.gc(); while (queue.remove(10) == null);
        see(COUNTED, REVIVALS, revived);
    }
}

/* Expected output:
revived [42] weak null phantom intact true
12000 1 null
*/
