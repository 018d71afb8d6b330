// Narrowing truncates, floating-point conversion saturates and maps NaN to zero, and widening rounds once.
// @stress_gc 701
public class Conversions extends Check {
    static final double[] REALS = {Double.NaN, -0.9, 300.7, 2147483647.5, -2147483649.0, 0x1p63, -1e300, Double.POSITIVE_INFINITY, 1e-50};
    static final long[] INTEGERS = {-1, 0x180, 0x18000, 16777217, 0x80000000L, 0x4000004000000001L, Long.MAX_VALUE, Long.MIN_VALUE};

    static void fromReal(double d) {
        float f = (float) d;
        see(d, (int) d, (long) d, f, (int) f, (long) f, (double) f, (byte) d, (int) (char) f);
    }

    static void fromInteger(long l) {
        int i = (int) l;
        see(l, i, (long) i, (byte) i, (short) i, (int) (char) i, (float) i, (double) i, (float) l, (double) l);
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            for (double real : REALS) fromReal(real);
            for (long integer : INTEGERS) fromInteger(integer);
        });
    }
}

/* Expected output:
NaN 0 0 NaN 0 0 NaN 0 0
-0.9 0 0 -0.9 0 0 -0.8999999761581421 0 0
300.7 300 300 300.7 300 300 300.70001220703125 44 300
2.1474836475E9 2147483647 2147483647 2.14748365E9 2147483647 2147483648 2.147483648E9 -1 65535
-2.147483649E9 -2147483648 -2147483649 -2.14748365E9 -2147483648 -2147483648 -2.147483648E9 0 0
9.223372036854776E18 2147483647 9223372036854775807 9.223372E18 2147483647 9223372036854775807 9.223372036854776E18 -1 65535
-1.0E300 -2147483648 -9223372036854775808 -Infinity -2147483648 -9223372036854775808 -Infinity 0 0
Infinity 2147483647 9223372036854775807 Infinity 2147483647 9223372036854775807 Infinity -1 65535
1.0E-50 0 0 0.0 0 0 0.0 0 0
-1 -1 -1 -1 -1 65535 -1.0 -1.0 -1.0 -1.0
384 384 384 -128 384 384 384.0 384.0 384.0 384.0
98304 98304 98304 0 -32768 32768 98304.0 98304.0 98304.0 98304.0
16777217 16777217 16777217 1 1 1 1.6777216E7 1.6777217E7 1.6777216E7 1.6777217E7
2147483648 -2147483648 -2147483648 0 0 0 -2.14748365E9 -2.147483648E9 2.14748365E9 2.147483648E9
4611686293305294849 1 1 1 1 1 1.0 1.0 4.6116866E18 4.6116862933052948E18
9223372036854775807 -1 -1 -1 -1 65535 -1.0 -1.0 9.223372E18 9.223372036854776E18
-9223372036854775808 0 0 0 0 0 0.0 0.0 -9.223372E18 -9.223372036854776E18
*/
