// The state that a random program works on, and the driver that runs many programs in one process.
// Results go to standard error, because the compilation log has standard output.
abstract class Program {
    private static final int TAME_ROUNDS = 6_000, PHASE_ROUNDS = 400, LAST_PHASE = 4;
    private static final long[] EDGES = {0, -1, 1, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, 1L << 32, 255};
    private static final double[] REAL_EDGES = {Double.NaN, -0.0, Double.POSITIVE_INFINITY, -1e300, Double.MIN_VALUE, 0.1, 0x1p31};

    abstract static class Node {
        int x; long y; double z; byte w; Node next;
        abstract int visit(int a);
    }

    static final class Signal extends RuntimeException {
        final int code;
        Signal(int code) { super(null, null, false, false); this.code = code; }
    }

    static int staticInt;
    /** Zero until the methods are compiled. Each later phase opens branches, aliases and classes not seen before. */
    int phase;
    /** Large in one early round, so that loops are entered by on-stack replacement. */
    int stretch;
    int intField; long longField; float floatField; double doubleField; short shortField; char charField; volatile int volatileInt;
    int[] ints, otherInts; long[] longs; byte[] bytes; double[] doubles;
    Node node, otherNode;
    Node[] nodes;
    private long sum;

    abstract Node create(int kind);
    abstract long entry0(int a, long b, double c);
    abstract long entry1(int a, long b, double c);
    abstract long entry2(int a, long b, double c);

    static long mix(long sum, long value) {
        long mixed = (sum + value) * 0x9E3779B97F4A7C15L + 1;
        return mixed ^ mixed >>> 29;
    }

    static long bits(double value) { return Double.doubleToLongBits(value); }

    static long digest(Node node) { return node == null ? 1 : mix(mix(node.x + node.w, node.y), bits(node.z)); }

    /** Fresh state keeps the values from settling at zero or NaN. */
    private void reset(int round) {
        intField = volatileInt = round;
        longField = round * 0x1234567L;
        doubleField = floatField = round / 8f;
        ints = new int[] {round, -3, 7, 0, round >> 4, 100, -round, 1};
        otherInts = phase == 1 ? ints : phase == 3 ? new int[5] : ints.clone();
        longs = new long[] {1, longField, -9, 0, 1L << 40, 3, round, -1};
        bytes = new byte[] {(byte) round, -128, 127, 0, 1, -1, 64, 9};
        doubles = new double[] {0.5, doubleField, -2, 0, 1e9, 3.25, -0.125, 1};
        node = create(round >> 4);
        otherNode = phase == 2 ? node : create(round >> 5);
        node.next = otherNode;
        otherNode.next = node;
        nodes = new Node[] {node, phase == 4 ? null : otherNode};
    }

    private void digestState() {
        sum = mix(mix(sum, intField + shortField + charField + volatileInt + longField), bits(floatField) ^ bits(doubleField));
        for (int i = 0; i < 8; i++) sum = mix(sum, ints[i] + 3L * otherInts[i % otherInts.length] + longs[i] + bytes[i] + bits(doubles[i]));
        sum = mix(mix(sum, digest(node) + 3 * digest(otherNode)), digest(nodes[0]) + 3 * digest(nodes[1]));
    }

    private void step(int round) {
        if (round % 16 == 0) reset(round);
        stretch = round == 1 ? 25_000 : 0;
        staticInt = round;
        boolean wild = phase > 0 && round % 3 != 0;
        int a = wild ? (int) EDGES[round / 3 % EDGES.length] : round % 97 - 20;
        long b = wild ? EDGES[round / 27 % EDGES.length] : round * 1_000_003L;
        double c = wild ? REAL_EDGES[round % REAL_EDGES.length] : round % 53 * 0.75;
        for (int entry = 0; entry < 3; entry++) {
            try {
                sum = mix(sum, entry == 0 ? entry0(a, b, c) : entry == 1 ? entry1(a, b, c) : entry2(a, b, c));
            } catch (RuntimeException thrown) {
                sum = mix(sum, thrown instanceof Signal signal ? signal.code : thrown.getClass().getName().hashCode());
            }
        }
        sum += staticInt;
        if (round % 16 == 15) digestState();
    }

    /** The programs take turns, so that the calls of their entries are megamorphic and each entry is compiled in its own right. */
    public static void main(String[] names) throws Exception {
        Program[] programs = new Program[names.length];
        for (int i = 0; i < names.length; i++) programs[i] = (Program) Class.forName(names[i]).getDeclaredConstructor().newInstance();
        for (int phase = 0, round = 0; phase <= LAST_PHASE; phase++) {
            for (Program program : programs) program.phase = phase;
            for (; round < TAME_ROUNDS + phase * PHASE_ROUNDS; round++) for (Program program : programs) program.step(round);
            for (int i = 0; i < names.length; i++) {
                System.err.println(new StringBuilder(names[i]).append(" phase ").append(phase).append(": ").append(programs[i].sum));
            }
        }
    }
}
