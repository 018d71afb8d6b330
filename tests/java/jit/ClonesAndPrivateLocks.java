// A compiled clone copies every field of the object's own class. A new object's monitor excludes other threads once a
// callee has published the object, by whatever way.
// @stress_gc 59
import java.util.Vector;
import java.util.concurrent.atomic.AtomicReference;

public class ClonesAndPrivateLocks extends Check {
    static class Base implements Cloneable {
        final long wide;
        volatile byte narrow = -3;
        double fraction = 0.5;
        Object held;

        Base(long wide) {
            held = this.wide = wide;
        }

        Base copy() throws CloneNotSupportedException {
            return (Base) clone();
        }
    }

    static class Derived extends Base {
        char letter = 'x';

        Derived() {
            super(-1);
        }
    }

    static class Refuses {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static String describe(Base original) throws CloneNotSupportedException {
        Base copy = original.copy();
        return copy.wide + " " + copy.narrow + " " + copy.fraction + " " + (copy.held == original.held) + " " + (copy != original)
            + (copy instanceof Derived derived ? derived.letter : "");
    }

    static int confined(int count) {
        StringBuffer text = new StringBuffer(1);
        Vector<Integer> numbers = new Vector<>(1);
        for (int i = 0; i < count; i++) {
            text.append(i).append(' ');
            numbers.add(i);
        }
        synchronized (text) {
            return text.length() + numbers.size() + 100 / count;
        }
    }

    static final AtomicReference<Counter> SHARED = new AtomicReference<>();

    static class Counter {
        int count;

        synchronized void add() {
            count++;
        }

        Counter itself() {
            return this;
        }

        /** Calls itself, so that it is not inlined all the way. */
        void publish(int depth) {
            if (depth > 0) publish(depth - 1);
            else SHARED.set(itself());
        }
    }

    static Counter published(int count) {
        Counter counter = new Counter();
        counter.publish(4);
        for (int i = 0; i < count; i++) counter.add();
        return counter;
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> see(describe(new Base(1L << 40)), confined(20)));
        see(describe(new Derived()));
        repeat(() -> failsByType("not cloneable", () -> new Refuses().copy()));
        fails("with the monitor held", () -> confined(0));

        warm(i -> published(3));
        SHARED.set(null);
        Thread rival = new Thread(() -> {
            while (SHARED.get() == null) Thread.onSpinWait();
            for (int i = 0; i < 200_000; i++) SHARED.get().add();
        });
        rival.start();
        Counter counter = published(200_000);
        rival.join();
        see(counter.count);
    }
}

/* Expected output:
1099511627776 -3 0.5 true true 75
-1 -3 0.5 true truex
not cloneable java.lang.CloneNotSupportedException
with the monitor held java.lang.ArithmeticException / by zero
400000
*/
