// Every long operation over the edge values, with variable and with constant operands.
public class LongArithmetic extends Check {
    static final long MIN = Long.MIN_VALUE, MAX = Long.MAX_VALUE;
    static final long[] EDGES = {0, 1, -1, 2, -7, 32, 63, 64, 65, 0x7fffffffL, 0x80000000L, -0x80000000L, 0xffffffffL, 1L << 32,
        0x123456789abcdef0L, MAX, MIN, MIN + 1};

    static long[] binary(long a, long b) {
        return new long[] {a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a << b, a >> b, a >>> b, a & b, a | b, a ^ b, -a,
            a < b ? -1 : a > b ? 1 : 0};
    }

    static long[] byConstants(long a) {
        return new long[] {a / 2, a % 2, a / -8, a % 8, a / 10, a % 10, a / -1, a % -1, a / MIN, a % MIN, a / (1L << 32), a * 31,
            a * 0x100000001L, a << 64, a >> 65, a >>> -1, a << 32 >> 32, a & 0xffffffffL, a + 0x80000000L, a | -0x80000001L};
    }

    static long fold(long sum, long[] values) {
        for (long value : values) sum = mix(sum, value);
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        long sum = 0;
        for (int pass = 0; pass < 60; pass++) {
            for (long a : EDGES) for (long b : EDGES) sum = fold(fold(sum, binary(a, b)), byConstants(a + b));
            if (pass == 0) see("first pass", sum);
        }
        see("all passes", sum);
        see(binary(MIN, -1));
        see(binary(0xffffffffL, 65));
        see(binary(-7, 2));
        see(byConstants(-7));
        see(byConstants(MIN));
    }
}

/* Expected output:
first pass 1834548498922548496
all passes -6645964398406443390
[9223372036854775807, -9223372036854775807, -9223372036854775808, -9223372036854775808, 0, 0, -1, 1, -9223372036854775808, -1, 9223372036854775807, -9223372036854775808, -1]
[4294967360, 4294967230, 279172874175, 66076419, 60, 8589934590, 2147483647, 2147483647, 65, 4294967295, 4294967230, -4294967295, 1]
[-5, -9, -14, -3, -1, -28, -2, 4611686018427387902, 0, -5, -5, 7, -1]
[-3, -1, 0, -7, 0, -7, 7, 0, 0, -7, 0, -217, -30064771079, -7, -4, 1, -7, 4294967289, 2147483641, -1]
[-4611686018427387904, 0, 1152921504606846976, 0, -922337203685477580, -8, -9223372036854775808, 0, 1, 0, -2147483648, -9223372036854775808, -9223372036854775808, -9223372036854775808, -4611686018427387904, 1, 0, 0, -9223372034707292160, -2147483649]
*/
