// The checks that bytecodes and the VM's natives make, their order, and HotSpot's messages, met first in compiled code.
// @stress_gc 701
import java.lang.reflect.Array;

public class RuntimeChecks extends Check {
    static int divide(int a, int b) { return a / b; }
    static long remainder(long a, long b) { long unused = a % b; return a; }
    static int load(int[] array, int index) { return array[index]; }
    static void store(long[] array, int index) { array[index] = 1; }
    static Object allocate(int length) { return new String[length]; }
    static void copy(Object from, int start, Object to, int offset, int length) { System.arraycopy(from, start, to, offset, length); }

    public static void main(String[] args) throws Throwable {
        int[] ints = new int[3];
        long[] longs = new long[2];
        warm(i -> { divide(i, 3); remainder(i, 3); load(ints, 1); store(longs, 1); allocate(1); copy(ints, 0, ints, 1, 2); });
        repeat(() -> {
            fails("idiv", () -> divide(1, 0));
            fails("unused lrem", () -> remainder(1, 0));
            fails("below", () -> load(ints, Integer.MIN_VALUE));
            fails("above", () -> store(longs, 2));
            fails("length", () -> allocate(-1));
        });
        fails("copy source", () -> copy(ints, 2, ints, 0, 2));
        fails("copy destination", () -> copy(args, 0, new Object[1], -1, 0));
        fails("copy overflow", () -> copy(ints, 1, ints, 1, Integer.MAX_VALUE));
        fails("copy length", () -> copy(ints, 0, ints, 0, -1));
        fails("copy kinds", () -> copy(ints, 0, longs, 0, 0));
        fails("copy no array", () -> copy("text", 0, ints, 0, 0));
        fails("copy null", () -> copy(null, -1, ints, 0, 0));
        fails("reflective bounds", () -> Array.get(ints, 3));
        fails("reflective type", () -> Array.setLong(ints, 0, 1));
        fails("clone", () -> new RuntimeChecks().clone());
        fails("notify", () -> ints.notify());
        fails("wait", () -> ints.wait());
        fails("sleep", () -> Thread.sleep(-1));
    }
}

/* Expected output:
idiv java.lang.ArithmeticException / by zero
unused lrem java.lang.ArithmeticException / by zero
below java.lang.ArrayIndexOutOfBoundsException Index -2147483648 out of bounds for length 3
above java.lang.ArrayIndexOutOfBoundsException Index 2 out of bounds for length 2
length java.lang.NegativeArraySizeException -1
copy source java.lang.ArrayIndexOutOfBoundsException arraycopy: last source index 4 out of bounds for int[3]
copy destination java.lang.ArrayIndexOutOfBoundsException arraycopy: destination index -1 out of bounds for object array[1]
copy overflow java.lang.ArrayIndexOutOfBoundsException arraycopy: last source index 2147483648 out of bounds for int[3]
copy length java.lang.ArrayIndexOutOfBoundsException arraycopy: length -1 is negative
copy kinds java.lang.ArrayStoreException arraycopy: type mismatch: can not copy int[] into long[]
copy no array java.lang.ArrayStoreException arraycopy: source type java.lang.String is not an array
copy null java.lang.NullPointerException null
reflective bounds java.lang.ArrayIndexOutOfBoundsException null
reflective type java.lang.IllegalArgumentException argument type mismatch
clone java.lang.CloneNotSupportedException RuntimeChecks
notify java.lang.IllegalMonitorStateException current thread is not owner
wait java.lang.IllegalMonitorStateException current thread is not owner
sleep java.lang.IllegalArgumentException timeout value is negative
*/
