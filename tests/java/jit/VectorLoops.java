// Array loops that run on vectors give what they give one element at a time: at every length, and on aliased arrays.
// @stress_gc 17
// @stress_deopt 2003
import java.util.Arrays;
import java.util.Random;

public class VectorLoops extends Check {
    static void ints(int[] a, int[] b, int[] c, int k, int from, int to) {
        for (int i = from; i < to; i++) c[i] = Math.max(a[i] * k, -b[i] >> 3) ^ (a[i] << k) - (b[i] >>> 5);
    }

    static void bytes(byte[] a, byte[] b, int k, int to) {
        for (int i = 0; i < to; i++) a[i] = (byte) (a[i] + k ^ b[i]);
    }

    static void chars(char[] a, int to) {
        for (int i = 0; i < to; i++) a[i] = (char) (a[i] * 31 + 7);
    }

    static void doubles(double[] a, double[] b, double k, int to) {
        for (int i = 0; i < to; i++) a[i] = Math.min(Math.sqrt(Math.abs(a[i] * k + b[i])) / 3, -b[i]);
    }

    static void running(int[] a, int[] b, int to) {
        for (int i = 1; i < to; i++) a[i] = b[i - 1] + 1;
    }

    static long reductions(int[] a, long[] b, int to) {
        int sum = 5, least = 9, steps = 0;
        long bits = 3;
        for (int i = 0; i < to; i++) sum += a[i];
        for (int i = 0; i < to; i++) least = Math.min(least, a[i]);
        for (int i = 1; i < to; i++) steps += Math.abs(a[i] - a[i - 1]);
        for (int i = 0; i < to; i++) bits ^= b[i] * 3 >> 2;
        return sum * 31L + least + steps + bits;
    }

    public static void main(String[] args) {
        Random random = new Random(7);
        int[] a = random.ints(200).toArray(), b = random.ints(200).toArray();
        long[] longs = random.longs(200).toArray();
        double[] x = random.doubles(200).toArray(), y = random.doubles(200).toArray();
        y[17] = Double.NaN;
        y[18] = 0.0;
        byte[] p = new byte[200], q = new byte[200];
        random.nextBytes(q);
        char[] letters = new char[200];
        long hash = 0;
        for (int round = 0; round < 6000; round++) {
            int to = round % 201;
            int[] c = round % 3 == 0 ? a.clone() : new int[200];
            ints(round % 3 == 0 ? c : a, b, c, round, round % 23, to);
            hash = hash * 31 + Arrays.hashCode(c);
            running(c, round % 2 == 0 ? c : a, to);
            bytes(p, q, round, to);
            chars(letters, to);
            doubles(x, y, round, to);
            Arrays.fill(longs, 0, to / 2, hash);
            hash = hash * 31 + reductions(c, longs, to) + Arrays.hashCode(p) + Arrays.hashCode(letters) + Arrays.hashCode(x);
        }
        see(hash);
        fails("too far", () -> bytes(p, q, 1, 201));
        see(Arrays.hashCode(p));
    }
}

/* Expected output:
-8275465343628184065
too far java.lang.ArrayIndexOutOfBoundsException Index 200 out of bounds for length 200
1192223896
*/
