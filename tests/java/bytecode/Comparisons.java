// Every conditional branch, where NaN makes a test and its opposite both false and subtraction would overflow.
public class Comparisons extends Check {
    static int bits(boolean a, boolean b, boolean c, boolean d, boolean e, boolean f) {
        return (a ? 100000 : 0) + (b ? 10000 : 0) + (c ? 1000 : 0) + (d ? 100 : 0) + (e ? 10 : 0) + (f ? 1 : 0) + 9000000;
    }

    static int ints(int a, int b) { return bits(a < b, a <= b, a == b, a != b, a >= b, a > b); }
    static int zero(int a) { return bits(a < 0, a <= 0, a == 0, a != 0, a >= 0, a > 0); }
    static int longs(long a, long b) { return bits(a < b, a <= b, a == b, a != b, a >= b, a > b); }
    static int floats(float a, float b) { return bits(a < b, a <= b, a == b, a != b, a >= b, a > b); }
    static int doubles(double a, double b) { return bits(a < b, a <= b, a == b, a != b, a >= b, a > b); }
    static int negated(double a, double b) { return bits(!(a < b), !(a <= b), !(a == a), !(a != b), !(a >= b), !(a > b)); }
    static int wrapping(int a, int b) { return bits(a + 1 > a, a - b < 0, -a > 0, a * 2 / 2 == a, a + 1 <= b + 1, (a & 7) >= 0); }
    static int references(Object a, Object b) { return bits(a == b, a != b, a == null, a != null, b == null, b != null); }

    public static void main(String[] args) throws Throwable {
        int min = Integer.MIN_VALUE, max = Integer.MAX_VALUE;
        warm(i -> { ints(i, i + 1); longs(i, i + 1); floats(0, i + 1); doubles(0, i + 1); negated(0, i + 1); wrapping(i, i + 1); });
        repeat(() -> {
            see("int", ints(min, max), ints(max, min), ints(-1, -1), zero(min), zero(0), zero(1));
            see("long", longs(Long.MIN_VALUE, 1), longs(1L << 32, 0), longs(1L << 31, 0), longs(-1, -1));
            see("float", floats(Float.NaN, 0), floats(0, Float.NaN), floats(-0f, 0f), floats(1, -1), floats(-1, 1));
            see("double", doubles(Double.NaN, Double.NaN), doubles(-0.0, 0.0), doubles(Double.MIN_VALUE, 0), doubles(-1, 1));
            see("negated", negated(Double.NaN, 1), negated(1, Double.NaN), negated(1, 2));
            see("wrapping", wrapping(max, -1), wrapping(min, 1), wrapping(0, max));
            see("reference", references(null, null), references(args, args), references(args, null), references("a", args));
        });
    }
}

/* Expected output:
int 9110100 9000111 9011010 9110100 9011010 9000111
long 9110100 9000111 9000111 9011010
float 9000100 9000100 9011010 9000111 9110100
double 9000100 9011010 9000111 9110100
negated 9111011 9110011 9000011
wrapping 9010011 9100011 9110101
reference 9101010 9100101 9010110 9010101
*/
