// Each conversion between an interface's method and a lambda's body, those that the VM links itself and those that it leaves to the JDK.
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.*;

public class LambdaConversions extends Check {
    interface Wide { double of(byte b, long l, char c, double d, Object o); }
    interface Marked extends Runnable, Serializable {}
    interface Noisy {
        Object NOISE = announce();
        int get();
        default int twice() { return get() * 2; }
    }
    interface WithPrivate {
        private int secret() { return 9; }
        default IntSupplier expose() { return this::secret; }
    }

    static Object announce() { System.out.println("Noisy is initialised"); return null; }
    static long widen(long value) { return value + 1; }
    static <T> T same(T value) { return value; }
    static int count(int... values) { return values.length; }
    private int own() { return 4; }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) throws Throwable {
        System.out.println("before");
        Noisy noisy = () -> 3;
        System.out.println("after " + noisy.twice());
        long big = 1L << 40;
        double half = 0.5;
        Function<Integer, Integer> boxes = Math::abs;
        IntFunction<Object> boxesUp = LambdaConversions::same;
        IntToLongFunction widens = LambdaConversions::widen;
        Function<Integer, Long> unboxesAndWidens = LambdaConversions::widen;
        ToIntFunction<Integer> generic = LambdaConversions::same;
        Consumer<Long> drops = LambdaConversions::widen;
        Function<Character, Boolean> letters = Character::isLetter;
        Function<Comparable<String>, String> ofObject = Comparable::toString;
        IntFunction<List<String>> constructs = ArrayList::new;
        IntBinaryOperator spreads = LambdaConversions::count;
        Wide wide = (b, l, c, d, o) -> b + l + c + d + big + half + o.hashCode();
        repeat(() -> {
            see(boxes.apply(-2), boxesUp.apply(7), widens.applyAsLong(1), unboxesAndWidens.apply(2), generic.applyAsInt(3));
            drops.accept(5L);
            see(letters.apply('x'), ofObject.apply("text"), constructs.apply(3), spreads.applyAsInt(1, 2), wide.of((byte) -1, 2, 'a', 0.25, "o"));
            see(((IntSupplier) new LambdaConversions()::own).getAsInt(), new WithPrivate() {}.expose().getAsInt());
            failsByType("null box", () -> boxes.apply(null));
            failsByType("null receiver", () -> ofObject.apply(null));
            fails("polluted", () -> ((Function) boxes).apply("text"));
            fails("polluted result", () -> ((Function<Object, String>) (Function) Function.identity()).apply(1).length());
            fails("negative", () -> constructs.apply(-1));
        });
        Class<?> made = wide.getClass();
        see(made.isHidden(), made.isSynthetic(), Modifier.toString(made.getModifiers()), made.getNestHost(), made.getName().contains("LambdaConversions$$Lambda"));
        see(made.getDeclaredMethods().length, made.getDeclaredConstructors().length, Arrays.stream(made.getDeclaredFields()).map(field -> field.getName()).toList());
        Supplier<Runnable> constant = () -> () -> {};
        see(constant.get() == constant.get(), (Marked) () -> {} instanceof Serializable);
    }
}

/* Expected output:
before
Noisy is initialised
after 6
2 7 2 3 3
true text [] 2 1.09951162798575E12
4 9
null box java.lang.NullPointerException
null receiver java.lang.NullPointerException
polluted java.lang.ClassCastException class java.lang.String cannot be cast to class java.lang.Integer (java.lang.String and java.lang.Integer are in module java.base of loader 'bootstrap')
polluted result java.lang.ClassCastException class java.lang.Integer cannot be cast to class java.lang.String (java.lang.Integer and java.lang.String are in module java.base of loader 'bootstrap')
negative java.lang.IllegalArgumentException Illegal Capacity: -1
true true final LambdaConversions true
1 1 [arg$1, arg$2]
true true
*/
