// A full heap throws a catchable error, from compiled code too, after soft references are cleared, and the program goes on.
// @options -Xmx24m -XX:MaxDirectMemorySize=1m
// @stress_gc 101
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;

public class HeapExhaustion extends Check {
    static class Link { Link next; long[] payload; }

    static Link extend(Link chain, int size) {
        Link link = new Link();
        link.next = chain;
        link.payload = new long[size];
        return link;
    }

    static void fill(int size) {
        for (Link chain = null; ; ) chain = extend(chain, size);
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> extend(null, 2));
        SoftReference<byte[]> soft = new SoftReference<>(new byte[1 << 20]);
        int[] survivor = {1, 2, 3};
        failsByType("small objects", () -> fill(250));
        failsByType("large objects", () -> fill(100_000));
        see("soft reference cleared", soft.get() == null, survivor);
        fails("one array", () -> extend(null, 1 << 28));
        fails("beyond any heap", () -> extend(null, Integer.MAX_VALUE));
        failsByType("rows", () -> see((Object) new int[4000][4000]));
        failsByType("direct memory", () -> ByteBuffer.allocateDirect(2 << 20));
        see("recovered", extend(null, 1 << 20).payload.length);
    }
}

/* Expected output:
small objects java.lang.OutOfMemoryError
large objects java.lang.OutOfMemoryError
soft reference cleared true [1, 2, 3]
one array java.lang.OutOfMemoryError Java heap space
beyond any heap java.lang.OutOfMemoryError Requested array size exceeds VM limit
rows java.lang.OutOfMemoryError
direct memory java.lang.OutOfMemoryError
recovered 1048576
*/
