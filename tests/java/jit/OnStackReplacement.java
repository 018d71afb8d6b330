// A loop that is compiled while it runs keeps its locals of every type, its monitors, its handlers and its operands.
// @stress_gc 59
public class OnStackReplacement extends Check {
    static final int TURNS = 60_000;

    static void allTypes() {
        byte b = 1; char c = 'a'; long l = 1L << 40; float f = 0; double d = 1; int[] last = null; String untouched = "kept";
        for (int i = 0; i < TURNS; i++) {
            b += 3; c += 7; l = mix(l, i); f += 0.25f; d = d * 1.00001 + f;
            last = new int[] {i};
        }
        see(b, (int) c, l, f, d, last, untouched);
    }

    static long nested() {
        long sum = 0;
        for (int i = 0; i < 4; i++) {
            for (int j = 0; j < 100; j++) for (int k = j; k < 300; k++) sum += i * j ^ k;
            sum = mix(sum, i);
        }
        return sum;
    }

    synchronized void locked(Object inner) {
        int i = 0;
        try {
            synchronized (inner) {
                while (100 / (TURNS - i) >= 0) i++;
            }
        } catch (ArithmeticException end) {
            see("left by an exception", i, Thread.holdsLock(this), Thread.holdsLock(inner));
        }
    }

    static long withOperands(int key) {
        return mix(key * 1000L, switch (key) {
            case 0 -> 0;
            default -> {
                long sum = 0;
                for (int i = 0; i < TURNS; i++) sum += i ^ key;
                yield sum;
            }
        });
    }

    static long recursive(int depth) {
        long sum = depth;
        for (int i = 0; i < TURNS / 2; i++) sum += depth > 0 && i == 25_000 ? recursive(depth - 1) : i;
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        allTypes();
        see(nested(), withOperands(5), recursive(2));
        new OnStackReplacement().locked(args);
    }
}

/* Expected output:
33 26881 -7739784333488545374 15000.0 5.553038898531363E8 [59999] kept
-3099347214207137211 -1842977709311673523 1349905003
left by an exception 60000 true false
*/
