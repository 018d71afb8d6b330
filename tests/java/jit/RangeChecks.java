// A loop whose checks were hoisted or removed still fails at the very iteration that goes out of bounds.
// @stress_gc 701
public class RangeChecks extends Check {
    static final int MAX = Integer.MAX_VALUE, MIN = Integer.MIN_VALUE;
    interface Loop { void run(int[] array, int from, int to, int offset); }

    static void up(int[] a, int from, int to, int offset) { for (int i = from; i < to; i++) a[i + offset]++; }
    static void inclusive(int[] a, int from, int to, int offset) { for (int i = from; i <= to; i++) a[i + offset]++; }
    static void down(int[] a, int from, int to, int offset) { for (int i = to - 1; i >= from; i--) a[i + offset]++; }
    static void strided(int[] a, int from, int to, int offset) { for (int i = from; i < to; i += 3) a[i + offset]++; }
    static void scaled(int[] a, int from, int to, int offset) { for (int i = from; i < to; i++) a[2 * i + offset]++; }
    static void guarded(int[] a, int from, int to, int offset) { for (int i = from; i < to; i++) if (i + offset < a.length) a[i + offset]++; }
    static void masked(int[] a, int from, int to, int offset) { for (int i = from; i < to; i++) a[(i + offset) % a.length]++; }

    static String outcome(Loop loop, int[] array, int from, int to, int offset) {
        String ending = "";
        try {
            loop.run(array, from, to, offset);
        } catch (ArrayIndexOutOfBoundsException outside) {
            ending = "!".concat(outside.getMessage().split(" ")[1]);
        } catch (NullPointerException none) {
            return "null";
        }
        StringBuilder counts = new StringBuilder();
        if (array != null) for (int count : array) counts.append(count);
        return counts.append(ending).toString();
    }

    public static void main(String[] args) throws Throwable {
        int[][] edges = {{0, 7, 0}, {0, 8, 0}, {-1, 3, 0}, {2, 7, 1}, {9, 2, 50}, {MAX - 4, MAX, 4 - MAX}, {MIN, MIN + 3, MIN}, {0, 3, MAX}};
        Loop[] loops = {RangeChecks::up, RangeChecks::inclusive, RangeChecks::down, RangeChecks::strided, RangeChecks::scaled, RangeChecks::guarded, RangeChecks::masked};
        for (Loop loop : loops) {
            StringBuilder line = new StringBuilder();
            for (int[] edge : edges) {
                for (int i = 0; i < HOT; i++) loop.run(new int[7], 0, 3, i & 1);
                line.append(outcome(loop, new int[7], edge[0], edge[1], edge[2])).append(' ');
            }
            see(line.toString(), outcome(loop, null, 0, 1, 0), outcome(loop, null, 1, 0, 0).isEmpty());
        }
    }
}

/* Expected output:
1111111 1111111!7 0000000!-1 0001111!7 0000000 1111000 1110000 0000000!2147483647  null true
1111111!7 1111111!7 0000000!-1 0001111!7 0000000 1111111!7 1111000 0000000!2147483647  null true
1111111 0000000!7 1110000!-1 0000000!7 0000000 1111000 1110000!-1 0000000!-2147483647  null true
1001001 1001001 0000000!-1 0001001 0000000 1001001!9 1000000 0000000!2147483647  null true
1010101!8 1010101!8 0000000!-2 0000010!7 0000000 0000000!2147483643 0000000!-2147483648 0000000!2147483647  null true
1111111 1111111 0000000!-1 0001111 0000000 1111000 1110000 0000000!-2147483648  null true
1111111 2111111 0000000!-1 1001111 0000000 1111000 1110000 0100000!-2  null true
*/
