// Table and lookup switches at their bounds, with fall-through, and cases first taken after compilation.
public class Switches extends Check {
    static final int MIN = Integer.MIN_VALUE, MAX = Integer.MAX_VALUE;

    @SuppressWarnings("fallthrough")
    static int dense(int key) {
        int result = 0;
        switch (key) {
            case -2: result += 1;
            case -1: result += 10; break;
            case 0: return 100;
            default: result += 1000;
            case 2: result += 10000; break;
            case 3: case 4: result = 7;
        }
        return result;
    }

    static int atTop(int key) { return switch (key) { case MAX - 2 -> 1; case MAX - 1 -> 2; case MAX -> 3; default -> 0; }; }
    static int atBottom(int key) { return switch (key) { case MIN -> 1; case MIN + 1 -> 2; case MIN + 2 -> 3; default -> 0; }; }
    static int sparse(int key) { return switch (key) { case MIN -> 1; case -1 -> 2; case 0 -> 3; case 1000 -> 4; case MAX -> 5; default -> 0; }; }
    static int empty(int key) { switch (key) { default: return 9; } }
    static int strings(String key) { return switch (key) { case "Aa" -> 1; case "BB" -> 2; case "" -> 3; default -> 0; }; }

    public static void main(String[] args) throws Throwable {
        warm(i -> { dense(0); atTop(i); atBottom(i); sparse(0); strings("Aa"); });
        int[] keys = {MIN, MIN + 2, MIN + 3, -3, -2, -1, 0, 1, 2, 4, 5, 1000, MAX - 3, MAX - 2, MAX};
        repeat(() -> {
            for (int key : keys) see(key, dense(key), atTop(key), atBottom(key), sparse(key), empty(key));
            see(strings("Aa"), strings("BB"), strings("C#"), strings(""));
        });
    }
}

/* Expected output:
-2147483648 11000 0 1 1 9
-2147483646 11000 0 3 0 9
-2147483645 11000 0 0 0 9
-3 11000 0 0 0 9
-2 11 0 0 0 9
-1 10 0 0 2 9
0 100 0 0 3 9
1 11000 0 0 0 9
2 10000 0 0 0 9
4 7 0 0 0 9
5 11000 0 0 0 9
1000 11000 0 0 4 9
2147483644 11000 0 0 0 9
2147483645 11000 1 0 0 9
2147483647 11000 3 0 5 9
1 2 0 3
*/
