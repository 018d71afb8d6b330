// Compiled code calls JNI functions directly, and nothing that a program can see changes.
// @stress_gc 59
import java.util.List;

public class CompiledNatives extends Check {
    static native long weigh(long a, int b, Object c, short d, long e, Object f, int g, double h, long i, Object j);
    static native boolean asBoolean(int bits);
    static native byte asByte(int bits);
    static native char asChar(int bits);
    static native short asShort(int bits);
    static native Object weakly(Object value);
    static native Object around(Object kept, Runnable action);
    synchronized native int aroundLocked(Runnable action);
    static native int version();
    static native void rebind(int version);
    static native boolean reusesSlots(int count, int window);
    static native int sumPinned(int[] values, Object other);

    static class Shape { int sides() { return 0; } }
    static class Square extends Shape { @Override int sides() { return 4; } }
    static class Lamp { int watts() { return 40; } }
    static class BrightLamp extends Lamp { @Override int watts() { return 100; } }

    static Shape shape = new Shape();
    static Lamp lamp = new Lamp();
    static Runnable inside = () -> {};
    static final Runnable INSIDE = () -> inside.run();
    static volatile boolean isDone;

    static String plain(String kept) { return (String) around(kept, INSIDE) + shape.sides(); }
    static int locked(CompiledNatives lock) { return lock.aroundLocked(INSIDE) + lamp.watts(); }
    static int throwing(CompiledNatives lock) { return lock.aroundLocked(INSIDE); }
    static int currentVersion() { return version(); }

    static <T> T create(String name, Class<T> type) {
        try {
            return type.cast(Class.forName(name).getDeclaredConstructor().newInstance());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("CompiledNatives");
        repeat(() -> {
            see(weigh(1L << 40, -2, null, (short) -3, 4, "f", 5, 6.5, 7, new int[8]), weakly(new String("weak")), weakly(null));
            see(asBoolean(0x100), asBoolean(0x102), asByte(0x1ff), (int) asChar(-1), asShort(0x18000));
        });

        CompiledNatives lock = new CompiledNatives();
        warm(i -> { plain("x"); locked(lock); throwing(lock); currentVersion(); });
        inside = () -> see(List.of(new Throwable().getStackTrace()).stream()
            .filter(frame -> !frame.getMethodName().startsWith("lambda"))
            .map(frame -> frame.getMethodName() + (frame.isNativeMethod() ? "(native)" : "")).toList());
        plain("x");
        inside = System::gc;
        see("moved", plain(new String("kept")));
        inside = () -> shape = create("CompiledNatives$Square", Shape.class);
        see("deoptimised", plain(new String("kept")));
        inside = () -> { see(Thread.holdsLock(lock)); lamp = create("CompiledNatives$BrightLamp", Lamp.class); };
        see("deoptimised with a monitor", locked(lock), Thread.holdsLock(lock));
        inside = () -> { throw new IllegalStateException("inside"); };
        repeat(() -> {
            fails("thrown", () -> plain("x"));
            fails("thrown with a monitor", () -> throwing(lock));
            see(Thread.holdsLock(lock));
        });

        rebind(2);
        see(currentVersion());
        rebind(0);
        see(currentVersion(), reusesSlots(20_000, 2), reusesSlots(20_000, 300));

        Thread collector = start("collector", () -> { for (int i = 0; i < 20 && !isDone; i++) { System.gc(); Thread.sleep(1); } });
        for (int i = 0; i < 20_000; i++) {
            if (sumPinned(new int[] {i, 1}, new byte[16]) != i + 17) see("wrong sum", i);
        }
        isDone = true;
        collector.join();
    }
}

/* Expected output:
21641687369503220 weak null
false true -1 65535 -32768
[around(native), plain, main]
moved kept0
deoptimised kept4
true
deoptimised with a monitor 101 false
thrown java.lang.IllegalStateException inside
thrown with a monitor java.lang.IllegalStateException inside
false
2
1 true true
*/
