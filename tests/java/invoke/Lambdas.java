// Lambdas and method references of every kind capture, adapt and bridge, also through streams.
import java.io.Serializable;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

public class Lambdas extends Check {
    interface Marker {}
    private final int base = 100;

    static long widen(long value) { return value << 32; }
    private int plus(int value) { return base + value; }
    static Runnable stateless() { return () -> {}; }
    static Supplier<Object> capturing(long a, double b, Object c) { return () -> List.of(a, b, c); }
    static IntUnaryOperator factorial(int unused) { return n -> n < 2 ? 1 : n * factorial(n).applyAsInt(n - 1); }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            Function<Integer, Object> adapted = Lambdas::widen;
            IntUnaryOperator bound = new Lambdas()::plus;
            ToIntBiFunction<Lambdas, Integer> unbound = Lambdas::plus;
            Function<String, CharSequence> constructor = StringBuilder::new;
            IntFunction<int[]> array = int[]::new;
            see(adapted.apply(1), bound.applyAsInt(1), unbound.applyAsInt(new Lambdas(), 2), constructor.apply("new").toString(), array.apply(2));
            see(stateless() == stateless(), capturing(1, 2, "three").get(), factorial(0).applyAsInt(5));
            see(Stream.of("bb", "a", "ccc").filter(word -> word.length() > 1).mapToInt(String::length).sum());
        });
        Object marked = (Runnable & Marker & Serializable) () -> {};
        see(marked instanceof Marker, marked instanceof Serializable, marked.getClass().isSynthetic(), marked.getClass().getNestHost());
        see(IntStream.range(0, 20).boxed().collect(Collectors.groupingBy(i -> i % 3, TreeMap::new, Collectors.summingInt(i -> i))));
        fails("erased argument", () -> ((Function) (Function<String, Integer>) String::length).apply(1));
        failsByType("null receiver", () -> { Lambdas none = null; IntUnaryOperator unused = none::plus; });
    }
}

/* Expected output:
4294967296 101 102 new [0, 0]
true [1, 2.0, three] 120
5
true true true Lambdas
{0=63, 1=70, 2=57}
erased argument java.lang.ClassCastException class java.lang.Integer cannot be cast to class java.lang.String (java.lang.Integer and java.lang.String are in module java.base of loader 'bootstrap')
null receiver java.lang.NullPointerException
*/
