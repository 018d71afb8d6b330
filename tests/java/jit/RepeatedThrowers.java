// Each of several calls of one method in a try block is checked for its own exception.
public class RepeatedThrowers extends Check {
    /** Recursive, so that some call of it is never inlined. */
    static int risky(int value, int depth) {
        if (depth > 0) return risky(value, depth - 1);
        if (value == 0) throw new IllegalStateException();
        return value;
    }

    static int attempts(int value) {
        int done = 0;
        try {
            done += risky(value, 4);
            done += risky(value - 1, 4);
            done += risky(value - 2, 4);
        } catch (IllegalStateException e) {
            return -done;
        }
        return done;
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> see(attempts(0), attempts(1), attempts(2), attempts(3)));
    }
}

/* Expected output:
0 -1 -3 6
*/
