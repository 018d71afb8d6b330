// Var handles on fields, arrays and byte views: plain, ordered and atomic access, for narrow and wide types.
import java.lang.invoke.*;
import java.nio.ByteOrder;

public class VarHandleModes extends Check {
    int i; long l; byte b; double d; Object o;
    static long total;

    static VarHandle field(String name) {
        try {
            return MethodHandles.lookup().unreflectVarHandle(VarHandleModes.class.getDeclaredField(name));
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    static final VarHandle I = field("i"), L = field("l"), B = field("b"), D = field("d"), O = field("o"), TOTAL = field("total");
    static final VarHandle STRINGS = MethodHandles.arrayElementVarHandle(String[].class), SHORTS = MethodHandles.arrayElementVarHandle(short[].class);
    static final VarHandle VIEW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            VarHandleModes v = new VarHandleModes();
            I.setRelease(v, 5);
            see(I.compareAndSet(v, 4, 9), (int) I.compareAndExchange(v, 5, 6), (int) I.getAndBitwiseOr(v, 1), (int) I.getAcquire(v));
            see((long) L.getAndAdd(v, 1L << 40), (long) L.getAndSet(v, -1L), (long) L.getOpaque(v), (byte) B.getAndAdd(v, (byte) -128), v.b);
            see(D.compareAndSet(v, -0.0, 1.0), D.compareAndSet(v, 0.0, 2.0), v.d, O.compareAndSet(v, (Object) null, (Object) "set"), v.o);
            short[] shorts = {1, 2, 3};
            byte[] bytes = new byte[9];
            VIEW.set(bytes, 1, 0x0102030405060708L);
            see(SHORTS.compareAndSet(shorts, 1, (short) 2, (short) -2), shorts, bytes, (long) VIEW.get(bytes, 0));
        });
        inParallel(3, thread -> warm(i -> { long unused = (long) TOTAL.getAndAdd(2L); }));
        see(total);
        fails("bounds", () -> STRINGS.setVolatile(new String[1], 1, ""));
        failsByType("element type", () -> STRINGS.set(new String[1], 0, (Object) 1));
        failsByType("misaligned", () -> VIEW.getVolatile(new byte[16], 1));
        failsByType("unsupported", () -> O.getAndAdd(new VarHandleModes(), "x"));
        failsByType("null holder", () -> I.get((VarHandleModes) null));
    }
}

/* Expected output:
false 5 6 7
0 1099511627776 -1 0 -128
false true 2.0 true set
true [1, -2, 3] [0, 1, 2, 3, 4, 5, 6, 7, 8] 283686952306183
72000
bounds java.lang.ArrayIndexOutOfBoundsException Index 1 out of bounds for length 1
element type java.lang.ClassCastException
misaligned java.lang.IllegalStateException
unsupported java.lang.UnsupportedOperationException
null holder java.lang.NullPointerException
*/

/* Since JDK 25:
@@ 8 1
misaligned java.lang.UnsupportedOperationException
*/
