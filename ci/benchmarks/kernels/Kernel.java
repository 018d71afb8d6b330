import java.util.Random;

/** A small piece of work that the harness repeats. The constructor builds its input, which is not timed. */
abstract class Kernel {
    /** How long a kind of kernel warms up (at least) and is measured, and how its rounds are summed up. */
    enum Kind {
        /** A few methods that leave no garbage. The median round is the one least touched by other processes. */
        PLAIN(100, 75, false),
        /** Deep library code, which takes longer to compile. The mean includes its collections. */
        LIBRARY(300, 150, true),
        /** Measured for long enough to span many collections. */
        HEAP(300, 700, true);

        final int warmUpMillis, measureMillis;
        final boolean mean;

        Kind(int warmUpMillis, int measureMillis, boolean mean) {
            this.warmUpMillis = warmUpMillis;
            this.measureMillis = measureMillis;
            this.mean = mean;
        }
    }

    final Kind kind;
    final Random random = new Random(1);

    Kernel(Kind kind) {
        this.kind = kind;
    }

    /** Does one round, of well under a millisecond once compiled. Every round returns the same checksum. */
    abstract long round() throws Throwable;

    final int[] randomInts(int count, int bound) {
        int[] values = new int[count];
        for (int i = 0; i < count; i++) values[i] = random.nextInt(bound);
        return values;
    }

    final double[] randomDoubles(int count) {
        double[] values = new double[count];
        for (int i = 0; i < count; i++) values[i] = random.nextDouble();
        return values;
    }

    final byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }

    final String[] randomWords(int count) {
        String[] words = new String[count];
        for (int i = 0; i < count; i++) words[i] = Integer.toString(random.nextInt(1 << (8 + i % 22)), 36);
        return words;
    }
}
