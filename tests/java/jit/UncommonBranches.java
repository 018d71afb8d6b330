// Taking a branch that was never profiled resumes with the operands pending and no effect repeated or lost.
// @stress_gc 59
public class UncommonBranches extends Check {
    static int effects;
    final long value;

    UncommonBranches(long a, double b, Object c) { value = a + (long) b + c.hashCode(); }

    static int effect(int x) { effects++; return x; }
    static long innermost(int x, int rare) { return effect(x) + (rare == 1 ? effect(1000) : 1L) * effect(2); }
    static double middle(int x, int rare) { return 0.5 * effect(x) + innermost(x + 1, rare) + (rare == 2 ? effect(2000) : 0); }

    static long outer(int x, int rare) {
        int[] array = {0, 0};
        array[effect(1)] += rare == 3 ? effect(3000) : x++;
        return new UncommonBranches((long) x << 32, middle(x, rare), rare == 4 ? "rare" : Integer.valueOf(array[1])).value + x;
    }

    static int phases(int i) {
        int phase = i / 5000;
        if (phase == 0) return i;
        if (phase == 1) return -i;
        if (phase == 2) return Integer.toString(i).length();
        return phase == 3 ? new int[i & 7].length : phase;
    }

    public static void main(String[] args) throws Throwable {
        for (int rare = 1; rare <= 4; rare++) {
            warm(i -> outer(i, 0));
            effects = 0;
            see(rare, outer(5, rare), effects);
        }
        long sum = 0;
        for (int i = 0; i < 30_000; i++) sum = mix(sum, phases(i));
        see("phases", sum);
    }
}

/* Expected output:
1 25769805797 5
2 25769805799 5
3 21474839495 5
4 25773296820 4
phases 2933686716506082080
*/
