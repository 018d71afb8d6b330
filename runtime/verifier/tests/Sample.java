import java.util.*;

/** A little of everything that a verifier has rules for, to be damaged at random. It needs no other class of its own. */
public class Sample extends AbstractList<Number> implements Cloneable {
    static final long LIMIT = 1L << 40;
    static final String NAME = "größe";
    private volatile double total;
    int[][] grid = new int[2][3];

    Sample(boolean flag) { this(flag ? new Date(flag ? 1 : 2) : null, 3); }
    Sample(Object seed, long count) { modCount = seed == null ? (int) count : 0; }

    public Number get(int index) { return index > 0 ? (Number) Integer.valueOf(index) : (Number) Double.valueOf(total); }
    public int size() { return grid.length + grid[0][1]++; }

    static long mix(long a, float b, byte[] bytes, char[] chars, long[] longs) {
        for (int i = 0; i < bytes.length; i++) {
            a = (a << bytes[i]) ^ (longs[i] += a) - (long) (b / chars[i]);
            switch (i) { case 1: case 2: continue; case 3: b = -b; break; default: a++; }
            switch ((short) a) { case -100: return a; case 5000: bytes[i] >>>= 1; }
        }
        return a > LIMIT ? a : (long) Math.sqrt(b);
    }

    synchronized Object guarded(List<String> names, Sample other) throws CloneNotSupportedException {
        Object[] copy = names.toArray().clone();
        try {
            synchronized (other) {
                double before = other.total = total++;
                copy[0] = before < 1 ? other.clone() : super.toString();
            }
        } catch (IllegalStateException | ClassCastException e) {
            throw new RuntimeException(NAME, e);
        } finally {
            removeRange(0, copy instanceof String[] ? ((String[]) copy).length : Sample.class.hashCode());
        }
        return copy;
    }
}
