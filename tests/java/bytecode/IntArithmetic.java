// Every int operation over the edge values, with variable and with constant operands.
public class IntArithmetic extends Check {
    static final int MIN = Integer.MIN_VALUE, MAX = Integer.MAX_VALUE;
    static final int[] EDGES = {0, 1, -1, 2, -2, 3, -7, 31, 32, 33, 255, -32768, 65536, 0x55555555, MAX, MAX - 1, MIN, MIN + 1};

    static int[] binary(int a, int b) {
        return new int[] {a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a << b, a >> b, a >>> b, a & b, a | b, a ^ b, -a};
    }

    /** What a compiler turns into shifts and multiplications. */
    static int[] byConstants(int a) {
        int incremented = a;
        incremented += 127;
        incremented -= 30_000;
        return new int[] {a / 2, a % 2, a / -4, a % -4, a / 7, a % 7, a / -1, a % -1, a / MIN, a % MIN, a / MAX, a * 9, a * -8, a * MIN,
            a << 32, a >> 33, a >>> -1, a << 24 >> 24, a << 8 >>> 8, a - a, ~a + 1, a + MAX - MIN, incremented};
    }

    static long fold(long sum, int[] values) {
        for (int value : values) sum = mix(sum, value);
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        long sum = 0;
        for (int pass = 0; pass < 60; pass++) {
            for (int a : EDGES) for (int b : EDGES) sum = fold(fold(sum, binary(a, b)), byConstants(a + b));
            if (pass == 0) see("first pass", sum);
        }
        see("all passes", sum);
        see(binary(MIN, -1));
        see(binary(MAX, 33));
        see(binary(-7, 2));
        see(byConstants(-7));
        see(byConstants(MIN));
        see(byConstants(MAX));
    }
}

/* Expected output:
first pass -8506294127404928200
all passes -7011470561747017850
[2147483647, -2147483647, -2147483648, -2147483648, 0, 0, -1, 1, -2147483648, -1, 2147483647, -2147483648]
[-2147483616, 2147483614, 2147483615, 65075262, 1, -2, 1073741823, 1073741823, 33, 2147483647, 2147483614, -2147483647]
[-5, -9, -14, -3, -1, -28, -2, 1073741822, 0, -5, -5, 7]
[-3, -1, 1, -3, -1, 0, 7, 0, 0, -7, 0, -63, 56, -2147483648, -7, -4, 1, -7, 16777209, 0, 7, -8, -29880]
[-1073741824, 0, 536870912, 0, -306783378, -2, -2147483648, 0, 1, 0, -1, -2147483648, 0, 0, -2147483648, -1073741824, 1, 0, 0, 0, -2147483648, 2147483647, 2147453775]
[1073741823, 1, -536870911, 3, 306783378, 1, -2147483647, 0, 0, 2147483647, 1, 2147483639, 8, -2147483648, 2147483647, 1073741823, 0, -1, 16777215, 0, -2147483647, 2147483646, 2147453774]
*/
