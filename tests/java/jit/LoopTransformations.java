// Hoisting, unrolling and vectorising keep every trip count, overlap and rounding as written.
// @stress_gc 59
public class LoopTransformations extends Check {
    static class Limit { int value; }

    static void multiplyAdd(int[] to, int[] from, int distance, int count) {
        for (int i = 0; i < count; i++) to[i + distance] = to[i + distance] * 31 + from[i];
    }

    static void average(byte[] a, short[] b, int count) { for (int i = 0; i < count; i++) a[i] = (byte) ((a[i] + b[i]) >>> 1); }
    static float inOrder(int count) { float sum = 1e8f; for (int i = 0; i < count; i++) sum += i * 0.7f; return sum; }
    static int invariantDivision(int count, int divisor) { int sum = 0; for (int i = 0; i < count; i++) sum += 100 / divisor; return sum; }
    static int shrinking(Limit limit, Limit alias) { int i = 0; for (; i < limit.value; i++) alias.value--; return i; }
    static int search(int[] array, int key) { int i = 0; while (i < array.length && array[i] != key) i++; return i; }
    static int wraps(int from) { int turns = 0; for (int i = from; i > 0; i += 5) turns++; return turns; }
    static int swaps(int count) { int a = 1, b = 2, c = 3; while (count-- > 0) { int t = a; a = b; b = c; c = t; } return a * 100 + b * 10 + c; }

    static long pass(int count) {
        int[] ints = new int[count + 5];
        byte[] bytes = new byte[count + 1];
        short[] shorts = new short[count];
        for (int i = 0; i < count; i++) shorts[i] = (short) (bytes[i] = (byte) (ints[i] = i * 0x61c88647));
        multiplyAdd(ints, ints, count % 5, count);
        average(bytes, shorts, count);
        Limit limit = new Limit();
        limit.value = count;
        long sum = mix(java.util.Arrays.hashCode(ints), java.util.Arrays.hashCode(bytes));
        sum = mix(sum, Float.floatToIntBits(inOrder(count)) + invariantDivision(count, count) + shrinking(limit, count % 2 == 0 ? limit : new Limit()));
        return mix(sum, search(ints, ints[count / 2]) + wraps(Integer.MAX_VALUE - count) + swaps(count));
    }

    public static void main(String[] args) throws Throwable {
        long sum = 0;
        for (int i = 0; i < HOT; i++) {
            sum = mix(sum, pass(i % 37));
            if (i == 36) see("interpreted", sum);
        }
        see("compiled", sum, pass(0), pass(1000));
    }
}

/* Expected output:
interpreted 6491819248514070806
compiled -3835142024572025767 -8499966914072214639 8251166914759553579
*/
