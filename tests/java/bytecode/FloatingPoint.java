// IEEE 754 arithmetic with signed zeros, subnormals, infinities and NaN, and no rewriting that changes a bit.
public class FloatingPoint extends Check {
    static final double[] EDGES = {0.0, -0.0, 1, -1, 0.1, 3, -5.5, 1e17, Float.MIN_VALUE, Float.MAX_VALUE, Double.MIN_VALUE,
        Double.MIN_NORMAL, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

    static double[] doubles(double a, double b) {
        return new double[] {a + b, a - b, a * b, a / b, a % b, -a, a + 0.0, a * 0.0, 0.0 - a, a - a, a / 3, a / 4, a * b + 1, a + b - b};
    }

    static float[] floats(float a, float b) {
        return new float[] {a + b, a - b, a * b, a / b, a % b, -a, a + 0f, a * 0f, 0f - a, a - a, a / 3, a / 4, a * b + 1, a + b - b};
    }

    public static void main(String[] args) throws Throwable {
        long sum = 0;
        for (int pass = 0; pass < 50; pass++) {
            for (double a : EDGES) {
                for (double b : EDGES) {
                    for (double value : doubles(a, b)) sum = mix(sum, Double.doubleToLongBits(value));
                    for (float value : floats((float) a, (float) b)) sum = mix(sum, Float.floatToIntBits(value));
                }
            }
            if (pass == 0) see("first pass", sum);
        }
        see("all passes", sum);
        see(doubles(-0.0, 0.0));
        see(doubles(-5.5, 3));
        see(doubles(Double.MAX_VALUE, Double.MIN_VALUE));
        see(doubles(0.1, -10));
        see(floats(1, Float.POSITIVE_INFINITY));
        see(floats(Float.MIN_VALUE, 0.5f));
    }
}

/* Expected output:
first pass 638292165933934296
all passes 6864367234146244065
[0.0, -0.0, -0.0, NaN, NaN, 0.0, 0.0, -0.0, 0.0, 0.0, -0.0, -0.0, 1.0, 0.0]
[-2.5, -8.5, -16.5, -1.8333333333333333, -2.5, 5.5, -5.5, -0.0, 5.5, 0.0, -1.8333333333333333, -1.375, -15.5, -5.5]
[1.7976931348623157E308, 1.7976931348623157E308, 8.881784197001251E-16, Infinity, 0.0, -1.7976931348623157E308, 1.7976931348623157E308, 0.0, -1.7976931348623157E308, 0.0, 5.992310449541053E307, 4.4942328371557893E307, 1.0000000000000009, 1.7976931348623157E308]
[-9.9, 10.1, -1.0, -0.01, 0.1, -0.1, 0.1, 0.0, -0.1, 0.0, 0.03333333333333333, 0.025, 0.0, 0.09999999999999964]
[Infinity, -Infinity, Infinity, 0.0, 1.0, -1.0, 1.0, 0.0, -1.0, 0.0, 0.33333334, 0.25, Infinity, NaN]
[0.5, -0.5, 0.0, 2.8E-45, 1.4E-45, -1.4E-45, 1.4E-45, 0.0, -1.4E-45, 0.0, 0.0, 0.0, 1.0, 0.0]
*/
