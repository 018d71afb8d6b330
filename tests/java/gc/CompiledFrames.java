// References in locals, operands, arguments and spills of compiled frames follow their objects when those move.
// @options -Xmx32m -Xmn2m
// @stress_gc 503
public class CompiledFrames extends Check {
    record Box(int value) {}
    record Tree(Tree left, Tree right, int value) {
        int sum() { return value + (left == null ? 0 : left.sum() + right.sum()); }
    }
    static Object sink;

    static Box escaped(int value) {
        Box box = new Box(value);
        sink = new Object[] {box, new byte[200]};
        return box;
    }

    static Tree build(int depth) { return depth == 0 ? new Tree(null, null, 1) : new Tree(build(depth - 1), build(depth - 1), depth); }

    static long manyLive(int seed) {
        Box a = escaped(seed), b = escaped(2), c = escaped(3), d = escaped(4), e = escaped(5), f = escaped(6), g = escaped(7);
        Box h = escaped(8), i = escaped(9), j = escaped(10), k = escaped(11), l = escaped(12), m = escaped(13), n = escaped(14);
        // A number that looks like an address must be left alone.
        long raw = 0x7_0000_0010L + seed;
        if (seed % 2500 == 2499) System.gc();
        return raw + a.value + b.value + c.value + d.value + e.value + f.value + g.value + h.value + i.value + j.value + k.value + l.value + m.value + n.value;
    }

    static int walk(int[] array) {
        int sum = 0;
        for (int i = 0; i < array.length; i++) sum += array[i] = escaped(array[i] + i).value;
        return sum + array[array.length - 1];
    }

    public static void main(String[] args) throws Throwable {
        long sum = 0;
        for (int i = 0; i < HOT; i++) sum = mix(sum, manyLive(i));
        see("locals", sum);
        for (int i = 0; i < 30; i++) sum = mix(sum, walk(new int[1000]));
        see("array in a loop", sum);
        Tree kept = build(10);
        for (int i = 0; i < 30; i++) sum = mix(sum, build(9).sum());
        see("operands", sum, kept.sum());
    }
}

/* Expected output:
locals 22440516574113292
array in a loop 6282751613057243436
operands -1394264902741144702 3060
*/
