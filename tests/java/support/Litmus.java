// Races two actions over many fresh states, and counts the outcomes that the Java memory model forbids.
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.*;

abstract class Litmus extends Check {
    private static final int BATCHES = 200, BATCH = 500;

    @SuppressWarnings("unchecked")
    static <S> void race(Supplier<S> create, Consumer<S> first, Consumer<S> second, Predicate<S> forbidden) throws InterruptedException {
        S[] states = (S[]) new Object[BATCH];
        AtomicInteger arrivals = new AtomicInteger();
        int[] violations = {0};
        inParallel(2, thread -> {
            for (int batch = 0; batch < BATCHES; batch++) {
                if (thread == 0) for (int i = 0; i < BATCH; i++) states[i] = create.get();
                meet(arrivals, 4 * batch + 2);
                // The threads sweep the same states at about the same speed, so they keep colliding.
                for (S state : states) (thread == 0 ? first : second).accept(state);
                meet(arrivals, 4 * batch + 4);
                if (thread == 0) for (S state : states) if (forbidden.test(state)) violations[0]++;
            }
        });
        see("forbidden outcomes", violations[0]);
    }

    /** Spins, so that both threads leave together, but gives way when they share a processor. */
    private static void meet(AtomicInteger arrivals, int target) {
        arrivals.incrementAndGet();
        for (int spins = 0; arrivals.get() < target; spins++) {
            if (spins > 2_000) java.util.concurrent.locks.LockSupport.parkNanos(1_000);
        }
    }
}
