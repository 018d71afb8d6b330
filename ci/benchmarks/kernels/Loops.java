import java.util.Arrays;

/** Integer loops over arrays. */
final class Loops {
    /** Strided stores. */
    static final class Sieve extends Kernel {
        final boolean[] composite = new boolean[60_000];

        Sieve() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            Arrays.fill(composite, false);
            long sum = 0;
            for (int n = 2; n < composite.length; n++) {
                if (composite[n]) continue;
                sum += n;
                for (int multiple = n * 2; multiple < composite.length; multiple += n) composite[multiple] = true;
            }
            return sum;
        }
    }

    /** Element-wise arithmetic and a reduction, which a compiler may vectorise. */
    static final class Vector extends Kernel {
        final int[] a = randomInts(2048, 1000), b = randomInts(2048, 1000), c = new int[2048];

        Vector() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            long total = 0;
            for (int factor = 0; factor < 100; factor++) {
                for (int i = 0; i < c.length; i++) c[i] = a[i] * factor + b[i];
                int sum = 0;
                for (int value : c) sum += value;
                total += sum;
            }
            return total;
        }
    }

    /** Dynamic programming over an array of arrays. */
    static final class EditDistance extends Kernel {
        final int[] from = randomInts(250, 4), to = randomInts(250, 4);
        final int[][] cost = new int[251][251];

        EditDistance() {
            super(Kind.PLAIN);
            for (int i = 0; i < cost.length; i++) cost[i][0] = cost[0][i] = i;
        }

        @Override long round() {
            for (int i = 1; i <= from.length; i++) {
                for (int j = 1; j <= to.length; j++) {
                    int replace = cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
                    cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                }
            }
            return cost[from.length][to.length];
        }
    }

    /** An accumulator machine: a table switch, shifts and division. */
    static final class Switch extends Kernel {
        final int[] program = randomInts(200, 1 << 16);

        Switch() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            long accumulator = 1;
            for (int pass = 0; pass < 250; pass++) {
                for (int instruction : program) {
                    int operand = instruction >> 3;
                    switch (instruction & 7) {
                        case 0 -> accumulator += operand;
                        case 1 -> accumulator *= operand | 1;
                        case 2 -> accumulator ^= accumulator >>> 17;
                        case 3 -> accumulator = Long.rotateLeft(accumulator, operand);
                        case 4 -> accumulator += accumulator / 10;
                        case 5 -> accumulator -= (int) accumulator % (operand + 1);
                        case 6 -> accumulator += Long.numberOfTrailingZeros(accumulator);
                        default -> accumulator = ~accumulator;
                    }
                }
            }
            return accumulator;
        }
    }

    /** The library's copy, sort and binary search of primitives. */
    static final class Sort extends Kernel {
        final int[] values = randomInts(4000, 1 << 20);

        Sort() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            int[] sorted = values.clone();
            Arrays.sort(sorted);
            long sum = Arrays.hashCode(sorted);
            for (int i = 0; i < values.length; i += 4) sum += Arrays.binarySearch(sorted, values[i]);
            return sum;
        }
    }
}
