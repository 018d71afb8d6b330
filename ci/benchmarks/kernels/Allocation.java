/** Allocation with little and with much live data. */
final class Allocation {
    record Tree(Tree left, Tree right) {
        static Tree grow(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(grow(depth - 1), grow(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    /** Objects that never leave the loop, which escape analysis can remove. */
    static final class Temporary extends Kernel {
        record Point(long x, long y) {
            Point plus(Point other) { return new Point(x + other.x, y + other.y); }
            Point times(int factor) { return new Point(x * factor, y * factor); }
        }

        final int[] values = randomInts(40_000, 1000);

        Temporary() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            long sum = 0;
            for (int value : values) {
                Point point = new Point(value, sum & 15).times(3).plus(new Point(1, value));
                sum += point.x() ^ point.y();
            }
            return sum;
        }
    }

    /** Trees that die young. */
    static final class Young extends Kernel {
        int depth = 8;

        Young() {
            super(Kind.HEAP);
        }

        @Override long round() {
            long sum = 0;
            for (int i = 0; i < 30; i++) sum += Tree.grow(depth).size();
            return sum;
        }
    }

    /** Arrays of many sizes, zeroed and copied. */
    static final class Arrays extends Kernel {
        final int[] sizes = randomInts(500, 2000);
        final byte[][] recent = new byte[16][];

        Arrays() {
            super(Kind.HEAP);
        }

        @Override long round() {
            long sum = 0;
            byte[] previous = {1};
            for (int i = 0; i < sizes.length; i++) {
                byte[] next = recent[i & 15] = new byte[sizes[i] + 2];
                System.arraycopy(previous, 0, next, 0, Math.min(previous.length, next.length) / 2 + 1);
                sum += next.length + next[0] + next[next.length / 2];
                previous = next;
            }
            return sum;
        }
    }

    /** A table of trees (-Dlive.megabytes of them, at 24 bytes a node), replaced at random as garbage is made. */
    static final class Live extends Kernel {
        static final int DEPTH = 5, TREES_PER_MEGABYTE = 700;
        final Tree[] table = new Tree[Integer.getInteger("live.megabytes", 64) * TREES_PER_MEGABYTE];

        Live() {
            super(Kind.HEAP);
            for (int i = 0; i < table.length; i++) table[i] = Tree.grow(DEPTH);
        }

        @Override long round() {
            long sum = 0;
            for (int i = 0; i < 20; i++) {
                int slot = random.nextInt(table.length);
                sum += table[slot].size() + Tree.grow(DEPTH + 2).size();
                table[slot] = Tree.grow(DEPTH);
            }
            return sum;
        }
    }

    /** A hash map (-Dlive.megabytes of it, at 256 bytes an entry) whose entries are replaced at random. */
    static final class Cache extends Kernel {
        static final int ENTRIES_PER_MEGABYTE = 4096, VALUE_BYTES = 184;
        final int entries = Integer.getInteger("live.megabytes", 64) * ENTRIES_PER_MEGABYTE;
        final java.util.Map<Integer, byte[]> map = new java.util.HashMap<>(2 * entries);

        Cache() {
            super(Kind.HEAP);
            for (int key = 0; key < entries; key++) map.put(key, new byte[VALUE_BYTES]);
        }

        @Override long round() {
            long sum = 0;
            for (int i = 0; i < 50; i++) {
                int key = random.nextInt(entries);
                sum += map.remove(key).length / VALUE_BYTES + Tree.grow(5).size();
                map.put(key, new byte[VALUE_BYTES]);
            }
            return sum;
        }
    }
}
