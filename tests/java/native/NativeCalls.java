// Arguments and results of every type cross JNI in both directions, in registers and on the stack.
public class NativeCalls extends Check {
    static native String spread(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text,
        float f2, double d2, float f3, double d3, float f4, double d4, float f5, double d5, int last);
    static native boolean wideTrue();
    static native byte narrow(int value);
    static native float half(float value);
    static native int pick(int value);
    static native int pick(int[] values);
    static native int registered();
    static native void absent(int[] values);
    static native String register(String name, String descriptor);
    static native void unregister();
    native synchronized boolean isLocked_é();
    static native String callBack(Object receiver, int form);
    static native String results(Base receiver);
    static native Object construct(Class<?> type, int value);
    static native void throwNew(String message);
    static native Throwable catchFrom(Runnable action);
    static native int recurse(int depth);

    static class Base {
        final int value;
        Base(int value) { this.value = value; }
        String join(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o,
                double d1, double d2, double d3, double d4, double d5, double d6, float f7, long last) {
            return z + " " + b + " " + c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + o + " "
                + (d1 + d2 + d3 + d4 + d5 + d6) + " " + f7 + " " + last;
        }
        int number() { return 1; }
        char letter() { return '\uffee'; }
        float ratio() { return 0.25f; }
        static double square(double x) { return x * x; }
        static long negate(long x) { return -x; }
    }

    static class Derived extends Base {
        Derived(int value) { super(value); }
        @Override int number() { return 2; }
    }

    static int again(int depth) { return recurse(depth + 1); }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("NativeCalls");
        repeat(() -> {
            see(spread(true, (byte) -2, '\uffff', (short) -4, 5, 1L << 40, 1.5f, -2.5, "text", 1, 2, 3, 4, 5, 6, 7, 8, 9));
            see(wideTrue(), narrow(0x1ff), half(3), pick(7), pick(new int[3]), new NativeCalls().isLocked_é());
        });
        for (int form = 0; form < 3; form++) see(callBack(new Derived(0), form));
        see(results(new Derived(0)), ((Base) construct(Derived.class, 9)).value);
        attempt("abstract", () -> construct(Check.class, 0));
        fails("absent", () -> absent(null));
        fails("thrown", () -> throwNew("from C é"));
        see(catchFrom(() -> { throw new IllegalStateException("from Java"); }), catchFrom(() -> {}));
        failsByType("recursion", () -> recurse(0));
        see(registered());
        attempt("unknown", () -> register("nothing", "()I"));
        attempt("not native", () -> register("again", "(I)I"));
        unregister();
        attempt("unregistered", NativeCalls::registered);
        see(pick(1));
        failsByType("no library", () -> System.loadLibrary("NoSuchLibrary"));
    }
}

/* Expected output:
1 -2 65535 -4 5 1099511627776 1.5 -2.5 text 1 2 3 4 5 6 7 8 9
true -1 1.5 7 3 true
true -2 c -4 5 1099511627776 1.5 -2.5 class NativeCalls 21.0 7.5 -8
true -2 c -4 5 1099511627776 1.5 -2.5 class NativeCalls 21.0 7.5 -8
true -2 c -4 5 1099511627776 1.5 -2.5 class NativeCalls 21.0 7.5 -8
2 1 65518 0.25 2.25 -1099511627776 9
abstract java.lang.InstantiationException Check
absent java.lang.UnsatisfiedLinkError 'void NativeCalls.absent(int[])'
thrown java.io.IOException from C é
java.lang.IllegalStateException: from Java null
recursion java.lang.StackOverflowError
42
unknown java.lang.NoSuchMethodError Method 'int NativeCalls.nothing()' name or signature does not match
not native java.lang.NoSuchMethodError Method 'int NativeCalls.again(int)' is not declared as native
unregistered java.lang.UnsatisfiedLinkError 'int NativeCalls.registered()'
1
no library java.lang.UnsatisfiedLinkError
*/
