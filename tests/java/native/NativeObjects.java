// C works on fields, arrays, strings, buffers and references while the collector moves things, and attaches threads.
import java.nio.ByteBuffer;

public class NativeObjects extends Check {
    boolean z; byte b = 1; char c = 2; short s = 3; int i = 4; long j = 5; float f = 6; double d = 7; Object o;
    static long counter = 10;

    native void bumpFields();
    static native void findField(String name);
    static native void doubleCritical(int[] values);
    static native void incrementCopy(double[] values, int mode);
    static native long[] slice(long[] values, int start, int count);
    static native Object[] filled(int length, String first, Object last);
    static native String reverse(String text);
    static native byte[] modifiedUtf8(String text);
    static native ByteBuffer buffer();
    static native long capacity(Object buffer);
    static native String references();
    static native Object throughFrames(int count);
    static native boolean lockAround(Object lock);
    static native String attach(boolean daemon);

    static void collect() { System.gc(); }

    static Thread attached;
    static void report() {
        attached = Thread.currentThread();
        see(attached.getName(), attached.isDaemon(), attached.getThreadGroup().getName(), attached.getState());
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("NativeObjects");
        NativeObjects x = new NativeObjects();
        x.bumpFields();
        see(x.z, x.b, (int) x.c, x.s, x.i, x.j, x.f, x.d, x.o == x, counter);
        failsByType("field", () -> findField("counter"));
        int[] ints = {1, 2, 3};
        doubleCritical(ints);
        double[] kept = {1}, aborted = {1};
        incrementCopy(kept, 0);
        incrementCopy(aborted, 2);
        see(ints, kept, aborted, slice(new long[] {1, 2, 3}, 1, 2));
        attempt("region", () -> slice(new long[3], 2, 2));
        see("filled", filled(3, "a", "z"));
        attempt("store", () -> filled(2, "a", 1));
        attempt("index", () -> filled(0, "a", "z"));
        see(reverse("abc"), reverse("\u20acx").equals("x\u20ac"), modifiedUtf8("\0\u00e9\ud83d\ude00"));
        see(buffer().get(1), capacity(buffer()), capacity(ByteBuffer.allocate(1)), references(), throughFrames(2000));
        see(lockAround(x), Thread.holdsLock(x));
        for (boolean daemon : new boolean[] {false, true}) see(attach(daemon), attached.getState());
    }
}

/* Expected output:
true 2 3 4 5 6 7.0 8.0 true 11
field java.lang.NoSuchFieldError
[2, 4, 6] [2.0] [1.0] [2, 3]
region java.lang.ArrayIndexOutOfBoundsException Array region 2..4 out of bounds for length 3
filled [a, a, z]
store java.lang.ArrayStoreException type mismatch: can not store java.lang.Integer to java.lang.String[1]
index java.lang.ArrayIndexOutOfBoundsException Index -1 out of bounds for length 0
cba true [-64, -128, -61, -87, -19, -96, -67, -19, -72, -128]
6 103 -1 1 2 3 1 1 1 1 survivor
true false
from C false main RUNNABLE
-2 0 0 TERMINATED
Thread-0 true main RUNNABLE
-2 0 0 TERMINATED
*/
