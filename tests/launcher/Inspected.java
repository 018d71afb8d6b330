// Programs for the profiler, -XX:Explain, the crash report and a made JDK.
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;

class Inspected {
    interface Shape { long area(long scale); }
    static class Square implements Shape { public long area(long scale) { return scale * scale; } }
    static class Line implements Shape { public long area(long scale) { return 0; } }

    long seed = 1;

    /** It has no check and no call, so only the place of its instructions shows that it runs. */
    static long scramble(long x) {
        x = (x ^ x >>> 30) * 0xBF58476D1CE4E5B9L;
        return (x ^ x >>> 27) * 0x94D049BB133111EBL;
    }

    long work(Shape shape) {
        long x = seed;
        for (int i = 0; i < 100; i++) x = scramble(x) + shape.area(i);
        return seed = x + "</pre><script>".length();
    }

    Inspected(long milliseconds) {
        long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() + milliseconds * 1_000_000;
        do {
            for (int i = 0; i < 5000; i++) work(new Square());
        } while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end);
        work(new Line());
    }

    public static void main(String[] args) { new Inspected(Long.parseLong(args[0])); }
}

class Crashes {
    static long read(sun.misc.Unsafe unsafe, long address) { return unsafe.getLong(address); }

    public static void main(String[] args) throws Exception {
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
        long valid = unsafe.allocateMemory(8);
        for (int i = 0; i < 5000; i++) read(unsafe, valid);
        read(unsafe, 24);
    }
}

/** Names its VM, and then has a child do so, or asks the tool that its argument names about itself. */
class Starts {
    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("java.vm.name"));
        if (args.length == 0) return;
        String program = System.getProperty("java.home") + "/bin/" + args[0];
        ProcessBuilder child = new ProcessBuilder(program).inheritIO();
        for (int i = 1; i < args.length; i++) child.command().add(args[i].replace("PID", "" + ProcessHandle.current().pid()));
        child.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        System.exit(child.start().waitFor());
    }
}
