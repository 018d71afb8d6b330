// A box that was never made keeps its identity across an exit, and only an exception that nothing sees goes without its message.
// @stress_gc 31
public class BoxesAndDroppedExceptions extends Check {
    static String boxes(int number, boolean looks) {
        Integer small = number;
        Long wide = (long) number << (number & 32);
        Character letter = (char) number;
        Object[] holder = {(short) number};
        if (!looks) return small + wide + letter == 1 ? "one" : "other";
        return (small == Integer.valueOf(number)) + " " + (wide == Long.valueOf(wide)) + " " + (letter == Character.valueOf(letter))
            + " " + (holder[0] == Short.valueOf((short) number)) + " " + small + " " + wide + " " + (int) letter + " " + holder[0];
    }

    static synchronized int divide(int[] array, int index) { return 100 / array[index]; }

    static String handlers(int[] array, int index) {
        try {
            try {
                return "quotient " + divide(array, index);
            } catch (ArithmeticException dropped) {
                return "zero";
            } catch (IndexOutOfBoundsException seen) {
                return seen.getMessage() + " in " + seen.getStackTrace()[0].getMethodName();
            }
        } catch (RuntimeException dropped) {
            return "null " + Thread.holdsLock(BoxesAndDroppedExceptions.class);
        }
    }

    static long product(long left, long right) { return Math.multiplyExact(left, right); }

    static int table(int columns) {
        int[][] table = new int[2][columns];
        return table[0] == table[1] ? -1 : table.length + table[1].length;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { boxes(i - 300, false); product(i, -1L << 40); table(i & 3); });
        for (int number : new int[] {-129, -128, -1, 0, 32, 127, 128, 65_541}) see(boxes(number, true));
        int[] array = {5, 0};
        repeat(() -> see(handlers(array, 0), handlers(array, 1), handlers(array, 2), handlers(null, 0)));
        see(product(1L << 31, -1L << 32), table(0));
        fails("overflow", () -> product(Long.MIN_VALUE, -1));
        fails("columns", () -> table(-2));
    }
}

/* Expected output:
false false false false -129 -554050781184 65407 -129
true true false true -128 -128 65408 -128
true false false true -1 -4294967296 65535 -1
true true true true 0 0 0 0
true false true true 32 137438953472 32 32
true false true true 127 545460846592 127 127
false false false false 128 128 128 128
false false true true 65541 65541 5 5
quotient 20 zero Index 2 out of bounds for length 2 in divide null false
-9223372036854775808 2
overflow java.lang.ArithmeticException long overflow
columns java.lang.NegativeArraySizeException -2
*/
