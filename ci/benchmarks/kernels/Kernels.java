import java.util.Arrays;

/**
 * Runs one kernel and reports its steady state. The name calls-virtual stands for the class Calls.Virtual.
 * The harness uses no lambda and no string concatenation, so that it adds little to a kernel's profile.
 */
public final class Kernels {
    private static final long MILLISECOND = 1_000_000;
    private static final long SLICE = 25 * MILLISECOND;
    private static final long MOST_EXTRA_WARM_UP = 5000 * MILLISECOND;
    private static final long LEAST_WARM_UP = Long.getLong("bench.warmup", 0) * MILLISECOND;
    private static final long TOUCHED_BYTES = 384 << 20;
    private static final int FEWEST_ROUNDS = 3;
    private static final int COUNTED_ROUNDS = 100;
    /** The percentage of busy waiting that `ci/bench trials` adds to each round. */
    private static final int SLOWDOWN = Integer.getInteger("bench.slowdown", 0);

    private final Kernel kernel;
    private final long checksum;
    private long[] times = new long[4096];
    private int rounds;
    private byte[] garbage;

    private Kernels(Kernel kernel) throws Throwable {
        this.kernel = kernel;
        this.checksum = kernel.round();
    }

    public static void main(String[] args) throws Throwable {
        if (args.length < 1 || args.length > 2) {
            System.err.println("usage: Kernels NAME [SECONDS]   (`ci/bench list kernel` has the names)");
            System.exit(2);
        }
        Kernels harness = new Kernels(create(args[0]));
        if (Boolean.getBoolean("bench.counting")) {
            for (int i = 0; i < COUNTED_ROUNDS; i++) harness.checkedRound();
        } else {
            double millis = args.length == 2 ? Double.parseDouble(args[1]) * 1000 : harness.kernel.kind.measureMillis;
            harness.warmUp();
            harness.measure((long) (millis * MILLISECOND));
        }
        System.out.println(harness.checksum);
    }

    private static Kernel create(String name) throws ReflectiveOperationException {
        StringBuilder className = new StringBuilder();
        String[] words = name.split("-");
        for (int i = 0; i < words.length; i++) {
            if (i == 1) className.append('$');
            className.append(Character.toUpperCase(words[i].charAt(0))).append(words[i].substring(1));
        }
        return (Kernel) Class.forName(className.toString()).getDeclaredConstructor().newInstance();
    }

    /** The first round ran in the interpreter, so this holds every later tier to the interpreter's answer. */
    private void checkedRound() throws Throwable {
        long result = kernel.round();
        if (result != checksum) throw new AssertionError(String.format("a round gave %d, not %d", result, checksum));
    }

    /** The first use of a page of the heap costs a fault, which a long-running program has long since paid for. */
    private void touchHeap() {
        for (long bytes = 0; bytes < TOUCHED_BYTES; bytes += garbage.length) garbage = new byte[8192];
    }

    /**
     * Warms up for the kind's time, and then until the last third has brought no gain of 10% and the compilers are
     * idle. Times alone mislead: they stay flat while a method waits in a long compile queue.
     */
    private void warmUp() throws Throwable {
        if (kernel.kind.mean) touchHeap();
        Compilers compilers = null;
        long least = Math.max(LEAST_WARM_UP, kernel.kind.warmUpMillis * MILLISECOND);
        long start = System.nanoTime(), best = Long.MAX_VALUE, lastGain = 0, elapsed = 0;
        for (int idleSlices = 0; idleSlices < 2 && elapsed < least + MOST_EXTRA_WARM_UP; ) {
            repeatFor(SLICE);
            elapsed = System.nanoTime() - start;
            if (median() < best * 0.9) {
                best = median();
                lastGain = elapsed;
            }
            boolean settled = elapsed >= least && lastGain <= elapsed * 2 / 3;
            // Not before now, as a JVM may start its compiler threads on demand.
            if (settled && compilers == null) compilers = new Compilers();
            idleSlices = settled && !compilers.areBusy() ? idleSlices + 1 : 0;
        }
    }

    private void measure(long duration) throws Throwable {
        long elapsed = repeatFor(duration);
        report("steady", kernel.kind.mean ? elapsed / rounds : median());
        report("pause", times[rounds - 1]);
    }

    /** Leaves the time of each round, sorted, in `times`, and returns their sum. */
    private long repeatFor(long duration) throws Throwable {
        long start = System.nanoTime(), before = start;
        for (rounds = 0; rounds < FEWEST_ROUNDS || before - start < duration; rounds++) {
            if (rounds == times.length) times = Arrays.copyOf(times, rounds * 2);
            checkedRound();
            long after = System.nanoTime();
            long planted = after + (after - before) * SLOWDOWN / 100;
            while (after < planted) after = System.nanoTime();
            times[rounds] = after - before;
            before = after;
        }
        sortTimes();
        return before - start;
    }

    /** Shellsort. The library's is so large that compiling it would take longer than most kernels' warm-up. */
    private void sortTimes() {
        for (int gap = rounds; gap > 1; ) {
            gap = gap / 3 + 1;
            for (int i = gap; i < rounds; i++) insert(i, gap);
        }
    }

    private void insert(int index, int gap) {
        long time = times[index];
        for (; index >= gap && times[index - gap] > time; index -= gap) times[index] = times[index - gap];
        times[index] = time;
    }

    private long median() {
        return times[rounds / 2];
    }

    private static void report(String metric, long nanoseconds) {
        System.out.println(new StringBuilder("@metric ").append(metric).append(' ').append(nanoseconds).append(" ns"));
    }
}
