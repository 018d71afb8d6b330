// Loading a subclass invalidates code that assumed there was none, including frames on this and on other stacks.
// @stress_gc 11
import java.util.concurrent.CountDownLatch;

public class ClassLoadingDeoptimization extends Check {
    static class Shape { int sides() { return 3; } }
    static class Square extends Shape { @Override int sides() { return 4; } }
    interface Sound { int pitch(); }
    static class Low implements Sound { public int pitch() { return 1; } }
    static class High implements Sound { public int pitch() { return 1000; } }
    abstract static class Worker { abstract boolean done(); }
    static class Busy extends Worker { @Override boolean done() { return false; } }
    static class Idle extends Worker { @Override boolean done() { return true; } }

    static Shape shape = new Shape();
    static Sound sound = new Low();
    static volatile Worker worker = new Busy();

    /** By name, so that verifying this class does not load the subclass early. */
    @SuppressWarnings("unchecked")
    static <T> T load(String name) throws Exception {
        return (T) Class.forName("ClassLoadingDeoptimization$".concat(name)).getDeclaredConstructor().newInstance();
    }

    static long recursive(int depth, Action atBottom) throws Throwable {
        int before = shape.sides();
        double real = depth * 0.5;
        int[] local = {depth};
        if (depth == 0) atBottom.run();
        long below = depth == 0 ? 0 : recursive(depth - 1, atBottom);
        return below * 100 + before * 10 + shape.sides() + (long) (real * 2) - local[0];
    }

    static long loop() throws Exception {
        long sum = 0;
        for (int i = 0; i < 60_000; i++) {
            if (i == 50_000) sound = load("High");
            sum += sound.pitch();
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        // Several actions, so that the call at the bottom stays a real call from compiled frames.
        Action[] harmless = {() -> {}, () -> {}, () -> {}, () -> {}};
        warm(i -> recursive(3, harmless[i & 3]));
        see("frames below", recursive(4, () -> shape = load("Square")), recursive(4, harmless[0]));
        see("running loop", loop());
        CountDownLatch hot = new CountDownLatch(1);
        Thread other = start("other", () -> {
            for (long turns = 0; !worker.done(); turns++) if ((turns & 0xffff) == 0xffff) hot.countDown();
        });
        hot.await();
        worker = load("Idle");
        other.join();
        see("other thread stopped");
    }
}

/* Expected output:
frames below 3434343434 4444444444
running loop 10050000
other thread stopped
*/
