// Frames of both tiers keep their values, handlers and callers while a continuation is frozen, and on another thread.
// @jdk 21..
// @options --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
import java.util.*;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

public class Continuations extends Check {
    static final ContinuationScope OUTER = new ContinuationScope("outer"), INNER = new ContinuationScope("inner");

    static String descend(int depth, long wide, double real, String text, int[] box, float a, Object b, long c) {
        if (depth == 0) {
            Continuation.yield(OUTER);
            return text;
        }
        String own = text.concat("x");
        String below = descend(depth - 1, wide * 3, real / 2, own, box, a, b, c + 1);
        if (depth % 2 == 0) Continuation.yield(OUTER);
        box[0] += (int) wide + (int) real + own.length() + (int) a + b.hashCode() + (int) c;
        return below;
    }

    static void throwAfterYield(int depth, List<String> log) {
        try {
            if (depth > 0) throwAfterYield(depth - 1, log);
            Continuation.yield(OUTER);
            throw new IllegalStateException("deep");
        } finally {
            Continuation.yield(OUTER);
            log.add(Integer.toString(depth));
        }
    }

    static int finish(Continuation continuation) {
        int runs = 0;
        for (; !continuation.isDone(); runs++) continuation.run();
        return runs;
    }

    static class Shape { int sides() { return 0; } }
    static class Square extends Shape { int sides() { return 4; } }
    static Shape shape = new Shape();

    static int sidesAfterYield() {
        Continuation.yield(OUTER);
        return shape.sides();
    }

    static class Initializer {
        static final boolean YIELDED = Continuation.yield(OUTER);
    }

    static void pinned(String label, Runnable body) {
        fails(label, () -> new Continuation(OUTER, body).run());
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            int[] box = {0};
            String[] result = {null};
            int runs = finish(new Continuation(OUTER, () -> result[0] = descend(5, 7, 64.0, "t", box, 1.5f, "b", 9)));
            see("values", runs, result[0], box[0]);
            List<String> log = new ArrayList<>();
            fails("exception", () -> finish(new Continuation(OUTER, () -> throwAfterYield(2, log))));
            see(log);
        });

        int[] sides = {0};
        warm(i -> finish(new Continuation(OUTER, () -> sides[0] = sidesAfterYield())));
        Continuation waiting = new Continuation(OUTER, () -> sides[0] = sidesAfterYield());
        waiting.run();
        shape = (Shape) Class.forName("Continuations$Square").getDeclaredConstructor().newInstance();
        System.gc();
        System.gc();
        see("frozen in", waiting.getStackTrace()[0].getMethodName());
        start("other", waiting::run).join();
        see("after a class was loaded", sides[0]);

        List<String> order = new ArrayList<>();
        Continuation nested = new Continuation(OUTER, () -> {
            order.add("inner runs " + finish(new Continuation(INNER, () -> {
                Continuation.yield(INNER);
                Continuation.yield(OUTER);
                order.add("inner ends");
            })));
        });
        see("nested", finish(nested), order);

        pinned("monitor", () -> { synchronized (OUTER) { Continuation.yield(OUTER); } });
        pinned("critical", () -> { Continuation.pin(); Continuation.yield(OUTER); });
        failsByType("not pinned", () -> new Continuation(OUTER, Continuation::unpin).run());
        try {
            new Continuation(OUTER, () -> see(Initializer.YIELDED)).run();
        } catch (ExceptionInInitializerError error) {
            see("initialiser", error.getCause().getMessage());
        }
    }
}

/* Expected output:
values 4 txxxxx 1541
exception java.lang.IllegalStateException deep
[0, 1, 2]
frozen in sidesAfterYield
after a class was loaded 4
nested 2 [inner ends, inner runs 2]
monitor java.lang.IllegalStateException Pinned: MONITOR
critical java.lang.IllegalStateException Pinned: CRITICAL_SECTION
not pinned java.lang.IllegalStateException
initialiser Pinned: NATIVE
*/

/* Since JDK 25:
@@ 7 1
monitor did not throw
*/
