// Inner, local and anonymous classes capture their context, and nestmates reach each other's private members.
import java.util.function.IntSupplier;

public class NestedClasses extends Check {
    private int counter;

    private NestedClasses(int start) { counter = start; }

    private class Inner {
        private final long own = counter * 2L;
        private int bump() { return ++counter; }
        class Innermost { long total() { return own + bump() + NestedClasses.this.counter; } }
    }

    abstract static class Eager {
        final Object seenInConstructor = captured();
        abstract Object captured();
    }

    IntSupplier local(int step, double factor) {
        class Stepper implements IntSupplier {
            public int getAsInt() { return (int) ((counter += step) * factor); }
        }
        return new Stepper();
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            NestedClasses one = new NestedClasses(1), two = new NestedClasses(100);
            Inner inner = one.new Inner();
            see(inner.bump(), inner.own, two.new Inner().new Innermost().total(), one.counter, two.counter);
            IntSupplier stepper = one.local(3, 1.5);
            see(stepper.getAsInt(), stepper.getAsInt());
            int[] captured = {one.counter};
            see("captured before super", new Eager() { Object captured() { return captured; } }.seenInConstructor);
        });
        Class<?> local = new NestedClasses(0).local(0, 0).getClass();
        see(local, local.getSimpleName(), local.getEnclosingMethod().getName(), local.getNestHost(), local.getDeclaringClass());
        see(Inner.Innermost.class.getCanonicalName(), Inner.class.getModifiers(), Inner.class.isNestmateOf(Eager.class));
    }
}

/* Expected output:
2 2 402 2 101
7 12
captured before super [8]
NestedClasses$1Stepper Stepper local NestedClasses null
NestedClasses.Inner.Innermost 2 true
*/
