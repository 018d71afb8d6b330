// Programs that dump their heap, discard classes, or outgrow the code heap.
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

class DumpsHeap {
    static class Base { final short inherited = -2; }

    static class Sample extends Base {
        final long[] large = new long[300_000];
        final double real = 1.5;
    }

    public static void main(String[] args) throws Exception {
        Sample sample = new Sample();
        sample.large[299_999] = 0x0102030405060708L;
        Object discardable = DiscardsClasses.define(DiscardsClasses.bytes(), false);
        var bean = ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class);
        bean.dumpHeap(args[0], true);
        try {
            bean.dumpHeap(args[0], false);
        } catch (java.io.IOException refusal) {
            System.out.println(refusal.getMessage());
        }
        java.lang.ref.Reference.reachabilityFence(sample);
        java.lang.ref.Reference.reachabilityFence(discardable);
    }
}

class Discarded implements IntUnaryOperator {
    static final int[] TABLE = {1, 2, 3, 4};

    public Discarded() {}

    public int applyAsInt(int value) {
        return value + TABLE[value & 3] + "constant".length();
    }
}

/** Arguments: how many classes, how often to call each, and `hidden` or `loaders`. Prints figures after each tenth. */
class DiscardsClasses extends ClassLoader {
    static byte[] bytes() throws Exception {
        return DiscardsClasses.class.getResourceAsStream("Discarded.class").readAllBytes();
    }

    static IntUnaryOperator define(byte[] bytes, boolean hidden) throws Exception {
        Class<?> type = hidden ? MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass()
            : new DiscardsClasses().defineClass("Discarded", bytes, 0, bytes.length);
        var constructor = type.getConstructor();
        constructor.setAccessible(true);
        return (IntUnaryOperator) constructor.newInstance();
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]), calls = Integer.parseInt(args[1]);
        byte[] bytes = bytes();
        for (int i = 1; i <= count; i++) {
            IntUnaryOperator operator = define(bytes, args[2].equals("hidden"));
            for (int call = 0; call < calls; call++) {
                if (operator.applyAsInt(call) != call + (call & 3) + 9) throw new AssertionError();
            }
            if (i % (count / 10) != 0) continue;
            String status = Files.readString(Path.of("/proc/self/status"));
            long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
            System.out.println(status.split("VmHWM:\\s*")[1].split(" ")[0] + " kB at most, unloaded " + unloaded);
        }
    }
}

/** Keeps one method hot while many others are hot for a moment each. */
class OutgrowsCodeHeap {
    static int steady(int value) {
        return value * 31 + 7;
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = DiscardsClasses.bytes();
        IntUnaryOperator[] kept = new IntUnaryOperator[400];
        int sum = 0;
        for (int i = 0; i < kept.length; i++) {
            kept[i] = DiscardsClasses.define(bytes, true);
            for (int call = 0; call < 2500; call++) sum = kept[i].applyAsInt(steady(sum));
        }
        System.out.println("sum " + sum);
    }
}

class StartsHugeThread {
    public static void main(String[] args) throws Exception {
        Thread huge = new Thread(null, () -> {}, "huge", 1 << 30);
        try {
            huge.start();
        } catch (OutOfMemoryError error) {
            System.out.println(error.getMessage().split(":")[0] + " " + huge.getState() + " " + huge.isAlive() + " " + Thread.activeCount());
        }
        huge.join();
        new Thread(() -> System.out.println("ran")).start();
    }
}
