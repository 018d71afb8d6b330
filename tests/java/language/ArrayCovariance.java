// An array of a subtype is an array of the supertype, so every store is checked against the real element type.
// @stress_gc 701
import java.io.Serializable;
import java.util.Arrays;

public class ArrayCovariance extends Check {
    static Object store(Object[] array, Object value) { return array[0] = value; }

    public static void main(String[] args) throws Throwable {
        warm(i -> store(new Object[1], i));
        attempt("first narrower array", () -> store(new String[1], 1));
        repeat(() -> {
            see("fits", store(new String[1], "s"), store(new Number[1], 2), store(new Comparable<?>[1], 'c'), store(new String[1], null));
            see("nested", store(new Object[1][], new String[0]), store(new Cloneable[1], new int[0]), store(new Serializable[1][], new long[0][]));
            attempt("class", () -> store(new Integer[1], 1L));
            attempt("interface", () -> store(new Runnable[1], "s"));
            attempt("primitive rows", () -> store(new Object[1][], new int[0]));
        });
        attempt("bounds come first", () -> store(new String[0], 1));
        failsByType("cast", () -> see((String[]) (Object) new Object[] {"s"}, args));
        String[] partial = new String[3];
        failsByType("copy stops", () -> System.arraycopy(new Object[] {"a", 1, "c"}, 0, partial, 0, 3));
        see((Object) partial);
        Object[] view = new String[] {"x"};
        see(view.clone().getClass(), Arrays.copyOf(view, 2).getClass(), view.getClass().getSuperclass());
    }
}

/* Expected output:
first narrower array java.lang.ArrayStoreException java.lang.Integer
fits s 2 c null
nested [] [] []
class java.lang.ArrayStoreException java.lang.Long
interface java.lang.ArrayStoreException java.lang.String
primitive rows java.lang.ArrayStoreException [I
bounds come first java.lang.ArrayIndexOutOfBoundsException Index 0 out of bounds for length 0
cast java.lang.ClassCastException
copy stops java.lang.ArrayStoreException
[a, null, null]
[Ljava.lang.String; [Ljava.lang.String; java.lang.Object
*/
