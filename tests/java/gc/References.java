// Soft, weak and phantom references are cleared and queued exactly when their objects are no longer strongly reachable.
// @stress_gc 59
import java.lang.ref.*;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;

public class References extends Check {
    static Object strong;

    static <T> T withNew(java.util.function.Function<Object, T> use) { return use.apply(new Object()); }

    /** The fence is the only thing that keeps the object alive. */
    static boolean fenced(boolean collect) {
        Object object = new Object();
        WeakReference<Object> weak = new WeakReference<>(object);
        if (collect) System.gc();
        boolean alive = !weak.refersTo(null);
        Reference.reachabilityFence(object);
        return alive;
    }

    public static void main(String[] args) throws Throwable {
        ReferenceQueue<Object> weakQueue = new ReferenceQueue<>(), phantomQueue = new ReferenceQueue<>();
        strong = new int[] {7};
        WeakReference<Object> kept = new WeakReference<>(strong, weakQueue), lost = withNew(o -> new WeakReference<>(o, weakQueue));
        PhantomReference<Object> phantom = new PhantomReference<>(strong, phantomQueue);
        SoftReference<Object> soft = withNew(SoftReference::new);
        WeakReference<Object> behindSoft = new WeakReference<>(soft.get());
        System.gc();
        see("first", kept.get() == strong, lost.get(), weakQueue.remove() == lost, phantom.get(), phantomQueue.poll());
        see("soft", soft.get() != null, behindSoft.refersTo(soft.get()));
        warm(i -> { if (!fenced(i % 4000 == 3999) || kept.get() == null) see("lost too early", i); });
        strong = null;
        System.gc();
        see("second", kept.get(), weakQueue.remove() == kept, phantomQueue.remove() == phantom, phantom.refersTo(null));
        WeakHashMap<Object, Integer> map = new WeakHashMap<>();
        Object[] keys = new Object[10];
        warm(i -> map.put(keys[i % keys.length] = new Object(), i));
        System.gc();
        while (map.size() > keys.length) Thread.sleep(1);
        see("weak map", map.size(), map.get(keys[9]));
        CountDownLatch cleaned = new CountDownLatch(1);
        withNew(o -> Cleaner.create().register(o, cleaned::countDown));
        System.gc();
        cleaned.await();
        see("cleaned");
    }
}

/* Expected output:
first true null true null null
soft true true
second null true true true
weak map 10 11999
cleaned
*/
