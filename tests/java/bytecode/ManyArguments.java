// Calls with more arguments of each kind than there are registers, direct, virtual and recursive.
public class ManyArguments extends Check {
    interface Target {
        long take(int a, double b, long c, Object d, float e, byte f, double g, long h, char i, int[] j, float k, double l, short m,
                long n, double o, boolean p, float q, double r, Object s, double t, int u);
    }

    static class Folding implements Target {
        public long take(int a, double b, long c, Object d, float e, byte f, double g, long h, char i, int[] j, float k, double l,
                short m, long n, double o, boolean p, float q, double r, Object s, double t, int u) {
            long inner = a == 0 ? 0 : take(a - 1, t, n, s, q, f, b, c, i, new int[] {a}, e, g, m, h, l, !p, k, o, d, r, u + 1);
            for (double real : new double[] {b, e, g, k, l, o, q, r, t}) inner = mix(inner, Double.doubleToLongBits(real));
            for (long whole : new long[] {a, c, d.hashCode(), f, h, i, j[0], m, n, p ? 1 : 0, s.hashCode(), u}) inner = mix(inner, whole);
            return inner;
        }
    }

    static long call(Target target, int depth) {
        return target.take(depth, 1.5, 1L << 40, "d", 2.5f, (byte) -3, 4.5, -5, '\uffff', new int[] {6}, 7.5f, 8.5, (short) -9,
                Long.MIN_VALUE, 10.5, true, 11.5f, 12.5, Integer.valueOf(1300), 14.5, 15);
    }

    public static void main(String[] args) throws Throwable {
        Target[] targets = {new Folding(), new Folding() {}, (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u) -> f + i + m + (long) t + u};
        repeat(() -> see(call(targets[0], 2), call(targets[1], 0), call(targets[2], 0)));
    }
}

/* Expected output:
2034957359097907489 1825989375449807742 65552
*/
