/** Throwing and catching. */
final class Exceptions {
    /** An exception without a stack trace, thrown through finally blocks. */
    static final class Unwind extends Kernel {
        static final class Stop extends Exception {
            Stop() { super(null, null, false, false); }
        }

        int unwound;

        void descend(int depth) throws Stop {
            if (depth == 0) throw new Stop();
            try {
                descend(depth - 1);
            } finally {
                unwound++;
            }
        }

        Unwind() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            unwound = 0;
            for (int i = 0; i < 200; i++) {
                try {
                    descend(i & 7);
                } catch (Stop stop) {
                    unwound += 100;
                }
            }
            return unwound;
        }
    }

    /** Exceptions with stack traces: the library's, and those of the JVM's own checks. */
    static final class Trace extends Kernel {
        final String[] words = randomWords(200);
        final int[] table = randomInts(8, 4);

        Trace() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            long sum = 0;
            for (int i = 0; i < words.length; i++) {
                try {
                    sum += i % 2 == 0 ? Integer.parseInt(words[i]) : 100 / table[i % 11];
                } catch (NumberFormatException e) {
                    sum += 3;
                } catch (ArithmeticException | ArrayIndexOutOfBoundsException e) {
                    sum += 5;
                }
            }
            return sum;
        }
    }
}
