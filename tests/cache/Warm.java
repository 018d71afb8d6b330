// A program with hot code, in which all that a cache could get wrong shows in the output.
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;

public class Warm {
    static int hot(IntUnaryOperator operator, int value) {
        return operator.applyAsInt(value) + new int[] {value, 1}[value & 1];
    }

    static int unrelated(int value) {
        return Integer.rotateLeft(value * 31, 3);
    }

    static int shapes(Base shape, int value) {
        return shape.area() + (value > 9_000 ? Late.BONUS : 0);
    }

    static int sideOf(Object shape) {
        return shape instanceof Square square ? square.side : 0;
    }

    static long secrets(long value) {
        return (value ^ Secret.KEY) + Secret.BOX + Secret.PAIR.number() + Secret.CAPTURED.getAsLong() + Secret.TEXT.charAt(0);
    }

    static long remainder(long value) {
        return (value << 45) % Secret.MODULUS;
    }

    public static void main(String[] args) throws Exception {
        // This shifts every id, counter and address.
        if (Boolean.getBoolean("disturb")) List.of("a", "b").stream().map(text -> text + 1).forEach(text -> System.gc());
        IntUnaryOperator operator = Scale.by(3);
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            if (i == 8_000) System.out.println("before Late");
            sum += hot(operator, i) + unrelated(i) + shapes(Checked.widen(new Square(i)), i) + secrets(i) + remainder(i);
            sum += sideOf(new Square(i));
        }
        System.out.println("sum " + sum + ", other " + hot(value -> -value, 5));
        for (int round = 0; round < 2; round++) System.out.println(inOwnLoader());
        System.out.println(Object.class.getModule() + " " + ModuleLayer.boot().findModule("java.sql").get().getClassLoader().getName()
                + " " + (Object.class.getModule().getName() == "java.base") + " " + Warm.class.getClassLoader().getUnnamedModule().isNamed());
        if (args.length > 0) {
            Files.createFile(Path.of(args[0]));
            Thread.sleep(60_000);
        }
    }

    /** Gives the result, and each request that the loader saw. */
    static String inOwnLoader() throws Exception {
        List<String> requests = new ArrayList<>();
        URL[] path = {Warm.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader loader = new URLClassLoader(path, null) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                requests.add(name);
                return super.loadClass(name, resolve);
            }
        };
        return ((IntSupplier) loader.loadClass("Warm$Plugin").getConstructor().newInstance()).getAsInt() + " " + requests;
    }

    public static class Plugin implements IntSupplier {
        public int getAsInt() {
            int sum = 0;
            for (int i = 0; i < 20_000; i++) sum += Checked.widen(new Square(i)).area();
            return sum;
        }
    }
}

class Other {
    public static void main(String[] args) {
        for (int i = 0; i < 5_000; i++) Warm.unrelated(i);
    }
}

/** Uses more or less of the JDK, and what the boot's daemon threads do. */
class Varied {
    public static void main(String[] args) throws Throwable {
        if (args[0].equals("more")) {
            System.out.println(java.time.LocalDate.of(2000, 2, 28).plusDays(1).format(java.time.format.DateTimeFormatter.ISO_WEEK_DATE));
            System.out.println(String.format("%.2f", new java.math.BigDecimal("2.345")) + " " + java.sql.JDBCType.valueOf("BLOB"));
        } else if (args[0].equals("collect")) {
            var queue = new java.lang.ref.ReferenceQueue<Object>();
            var reference = new java.lang.ref.WeakReference<>(new Object(), queue);
            System.gc();
            System.out.println(queue.remove(60_000) == reference);
        } else if (args[0].equals("generate")) {
            var replace = java.lang.invoke.MethodHandles.lookup().findVirtual(String.class, "replace",
                    java.lang.invoke.MethodType.methodType(String.class, char.class, char.class));
            System.out.println(java.lang.invoke.MethodHandles.insertArguments(replace, 0, "tab", 'a', 'u').invokeWithArguments());
            System.out.println(java.time.Duration.parse("PT90S"));
        } else if (args[0].equals("wait")) {
            while (Files.readString(Path.of("/proc/self/maps")).contains(".pack")) Thread.sleep(20);
            Files.createFile(Path.of("ready"));
            System.in.read();
            System.out.println(String.class.getDeclaredMethods().length > 100 && "a-b".matches("a.b"));
        }
        System.out.println(Runtime.getRuntime().availableProcessors());
    }
}

class Scale {
    static IntUnaryOperator by(int factor) {
        return value -> value * factor ^ 12345;
    }
}

abstract class Base {
    /* no field */
    abstract int area();

    int margin() {
        return 17;
    }
}

class Square extends Base {
    final int side;

    Square(int side) {
        this.side = side;
    }

    int area() {
        return side * side + margin();
    }
}

class Checked {
    static Base widen(Square square) {
        return square;
    }
}

class Late {
    static final int BONUS = "seven".length();

    static {
        System.out.println("Late");
    }
}

class Secret {
    record Pair(long number) {}

    static final long KEY = Long.getLong("secret", 1);
    static final long MODULUS = KEY | 1;
    static final Long BOX = KEY;
    static final Pair PAIR = new Pair(KEY);
    static final LongSupplier CAPTURED = capture(KEY);
    static final String TEXT = Long.toString(KEY);

    static LongSupplier capture(long value) {
        return () -> value;
    }
}
