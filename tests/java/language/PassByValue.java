// Arguments are copies, of references too, and operands are evaluated from left to right.
public class PassByValue extends Check {
    static class Box { int value; Box(int value) { this.value = value; } }

    static void change(int i, long l, double d, String s, Integer boxed) { i++; l++; d++; s = "other"; boxed++; }
    static void swap(Box a, Box b) { Box t = a; a = b; b = t; }
    static void mutateThenReplace(Box box) { box.value = 10; box = new Box(20); box.value++; }
    static void spread(int... values) { values[0] = -1; }
    static int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            int i = 1;
            long l = 2;
            double d = 3;
            String s = "mine";
            Integer boxed = 4;
            change(i, l, d, s, boxed);
            see("unchanged", i, l, d, s, boxed);
            Box a = new Box(1), b = new Box(2);
            swap(a, b);
            see("not swapped", a.value, b.value);
            mutateThenReplace(a);
            see("mutated", a.value);
            int[] array = {1, 2, 3};
            spread(array[1], array[2]);
            spread(array);
            see("varargs", array.clone());
            see("order", digits(i++, i++, i *= 2), i);
            i = 0;
            array[i] = i = 2;
            i += i += 3;
            Box target = a;
            target.value = (target = b).value + 40;
            see("assignment", array, i, a.value, b.value);
        });
    }
}

/* Expected output:
unchanged 1 2 3.0 mine 4
not swapped 1 2
mutated 10
varargs [-1, 2, 3]
order 126 6
assignment [2, 2, 3] 7 42 2
*/
