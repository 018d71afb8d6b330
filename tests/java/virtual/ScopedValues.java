// A scoped value stays bound across yields, and is found again after a stack overflow.
// @jdk 21..
// @options --enable-preview
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

public class ScopedValues extends Check {
    static final ScopedValue<Integer> VALUE = ScopedValue.newInstance();

    static int readAroundYield() {
        int before = VALUE.get();
        Thread.yield();
        return before + VALUE.get();
    }

    static void recurse() {
        recurse();
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> ScopedValue.where(VALUE, 1).run(() -> {
            ScopedValue.where(VALUE, 2).run(() -> see("inner", VALUE.get()));
            see("outer", VALUE.get());
        }));
        see("bound", VALUE.isBound());

        AtomicInteger right = new AtomicInteger();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 100; i++) {
                int id = i;
                executor.execute(() -> ScopedValue.where(VALUE, id).run(() -> {
                    for (int round = 0; round < 100; round++) if (readAroundYield() == 2 * id) right.incrementAndGet();
                }));
            }
        }
        see("right", right);

        ScopedValue.where(VALUE, 3).run(() -> {
            failsByType("overflow", () -> ScopedValue.where(VALUE, 4).run(ScopedValues::recurse));
            failsByType("overflow", ScopedValues::recurse);
            see("afterwards", VALUE.get());
        });
    }
}

/* Expected output:
inner 2
outer 1
bound false
right 10000
overflow java.lang.StackOverflowError
overflow java.lang.StackOverflowError
afterwards 3
*/
