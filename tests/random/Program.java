// The state that a random program works on, and the driver that runs many programs in one process.
// Results go to standard error, because the compilation log has standard output.
import java.nio.*;
import java.util.Arrays;
import java.util.zip.CRC32;

abstract class Program {
    private static final int TAME_ROUNDS = 224, PHASE_ROUNDS = 80, LAST_PHASE = 4;
    private static final long[] EDGES = {0, -1, 1, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, 1L << 32, 255};
    private static final double[] REAL_EDGES = {Double.NaN, -0.0, Double.POSITIVE_INFINITY, -1e300, Double.MIN_VALUE, 0.1, 0x1p31};
    private static final int LENGTH = 96;
    private static final byte[][] BYTES = new byte[2][LENGTH];
    private static final short[][] SHORTS = new short[2][LENGTH];
    private static final char[][] CHARS = new char[2][LENGTH];
    private static final int[][] INTS = new int[2][LENGTH];
    private static final long[][] LONGS = new long[2][LENGTH];
    private static final float[][] FLOATS = new float[2][LENGTH];
    private static final double[][] DOUBLES = new double[2][LENGTH];
    private static final ByteBuffer BUFFER = ByteBuffer.allocate(34 * LENGTH).order(ByteOrder.nativeOrder());
    private static final ShortBuffer SHORT_VIEW = BUFFER.position(2 * LENGTH).asShortBuffer();
    private static final CharBuffer CHAR_VIEW = BUFFER.position(6 * LENGTH).asCharBuffer();
    private static final IntBuffer INT_VIEW = BUFFER.position(10 * LENGTH).asIntBuffer();
    private static final LongBuffer LONG_VIEW = BUFFER.position(18 * LENGTH).asLongBuffer();

    static {
        for (int n = 0; n < 2 * LENGTH; n++) {
            int row = n % 2, i = n / 2;
            long value = n % 7 == 0 ? EDGES[n % EDGES.length] : mix(n, 1);
            BYTES[row][i] = (byte) value; SHORTS[row][i] = (short) value; CHARS[row][i] = (char) value;
            INTS[row][i] = (int) value; LONGS[row][i] = value;
            DOUBLES[row][i] = n % 29 == 28 ? REAL_EDGES[n % REAL_EDGES.length] : (short) value / 64.0;
            FLOATS[row][i] = (float) DOUBLES[row][i];
        }
    }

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
    /** The long arrays of `entry3`. */
    byte[] firstBytes, secondBytes;
    short[] firstShorts, secondShorts;
    char[] firstChars, secondChars;
    int[] firstInts, secondInts;
    long[] firstLongs, secondLongs;
    float[] firstFloats, secondFloats;
    double[] firstDoubles, secondDoubles;
    Node node, otherNode;
    Node[] nodes;
    private long sum;

    abstract Node create(int kind);
    abstract long entry0(int a, long b, double c);
    abstract long entry1(int a, long b, double c);
    abstract long entry2(int a, long b, double c);
    abstract long entry3(int a, long b, double c);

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

    private void resetLongArrays() {
        boolean aliased = phase == 1 || phase == 2;
        firstBytes = BYTES[0].clone(); secondBytes = aliased ? firstBytes : BYTES[1].clone();
        firstShorts = SHORTS[0].clone(); secondShorts = aliased ? firstShorts : SHORTS[1].clone();
        firstChars = CHARS[0].clone(); secondChars = aliased ? firstChars : CHARS[1].clone();
        firstInts = INTS[0].clone(); secondInts = aliased ? firstInts : INTS[1].clone();
        firstLongs = LONGS[0].clone(); secondLongs = aliased ? firstLongs : LONGS[1].clone();
        firstFloats = FLOATS[0].clone(); secondFloats = aliased ? firstFloats : FLOATS[1].clone();
        firstDoubles = DOUBLES[0].clone(); secondDoubles = aliased ? firstDoubles : DOUBLES[1].clone();
    }

    /** A checksum is native code, and so is quick in every mode. Only the bits of a NaN may differ between VMs. */
    private void digestLongArrays() {
        BUFFER.clear().put(firstBytes).put(secondBytes);
        SHORT_VIEW.clear().put(firstShorts).put(secondShorts);
        CHAR_VIEW.clear().put(firstChars).put(secondChars);
        INT_VIEW.clear().put(firstInts).put(secondInts);
        LONG_VIEW.clear().put(firstLongs).put(secondLongs);
        CRC32 crc = new CRC32();
        crc.update(BUFFER.clear());
        sum = mix(sum, crc.getValue() + digest(firstFloats, FLOATS[0]) + 3L * digest(secondFloats, FLOATS[1]));
        sum = mix(sum, digest(firstDoubles, DOUBLES[0]) + 3L * digest(secondDoubles, DOUBLES[1]));
    }

    private static int digest(float[] array, float[] original) { return Arrays.equals(array, original) ? 0 : Arrays.hashCode(array); }

    private static int digest(double[] array, double[] original) { return Arrays.equals(array, original) ? 0 : Arrays.hashCode(array); }

    private void digestState() {
        sum = mix(mix(sum, intField + shortField + charField + volatileInt + longField), bits(floatField) ^ bits(doubleField));
        for (int i = 0; i < 8; i++) sum = mix(sum, ints[i] + 3L * otherInts[i % otherInts.length] + longs[i] + bytes[i] + bits(doubles[i]));
        sum = mix(mix(sum, digest(node) + 3 * digest(otherNode)), digest(nodes[0]) + 3 * digest(nodes[1]));
    }

    private void step(int round) {
        if (round % 16 == 0) reset(round);
        if (round % 16 == 0) resetLongArrays();
        stretch = round == 1 ? 1_500 : 0;
        staticInt = round;
        boolean wild = phase > 0 && round % 3 != 0;
        int a = wild ? (int) EDGES[round / 3 % EDGES.length] : round % 97 - 20;
        long b = wild ? EDGES[round / 7 % EDGES.length] : round * 1_000_003L;
        double c = wild ? REAL_EDGES[round % REAL_EDGES.length] : round % 53 * 0.75;
        for (int entry = 0; entry < 4; entry++) {
            try {
                sum = mix(sum, entry == 0 ? entry0(a, b, c) : entry == 1 ? entry1(a, b, c) : entry == 2 ? entry2(a, b, c) : entry3(a, b, c));
            } catch (RuntimeException thrown) {
                sum = mix(sum, thrown instanceof Signal signal ? signal.code : thrown.getClass().getName().hashCode());
            }
        }
        sum += staticInt;
        if (round % 16 == 15) digestState();
        if (round % 16 == 15) digestLongArrays();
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
