// Virtual threads leave their carriers to park, sleep and yield, and keep their identity, locals and stack traces.
// @jdk 21..
// @options -Djdk.virtualThreadScheduler.parallelism=3
// @stress_gc 499
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;

public class VirtualThreads extends Check {
    static final ThreadLocal<Integer> LOCAL = new ThreadLocal<>();

    static boolean staysItself(Thread self, int id) {
        boolean same = Thread.currentThread() == self;
        Thread.yield();
        return same && Thread.currentThread() == self && LOCAL.get() == id;
    }

    static List<String> names(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(StackTraceElement::getMethodName).filter(name -> !name.startsWith("lambda$")).toList();
    }

    static void parkDeep(int depth, AtomicBoolean release) {
        if (depth > 0) parkDeep(depth - 1, release);
        else while (!release.get()) LockSupport.park();
    }

    static void spin(AtomicInteger phase) {
        for (phase.set(1); phase.get() == 1; ) Thread.onSpinWait();
    }

    static int overflow(int depth) {
        if (depth == 1000) Thread.yield();
        return overflow(depth + 1) + 1;
    }

    static void virtually(Runnable body) throws InterruptedException {
        Thread.ofVirtual().name("virtual").start(body).join();
    }

    public static void main(String[] args) throws Throwable {
        AtomicInteger faithful = new AtomicInteger();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 200; i++) {
                int id = i;
                executor.execute(() -> {
                    LOCAL.set(id);
                    for (int round = 0; round < 100; round++) {
                        if (staysItself(Thread.currentThread(), id)) faithful.incrementAndGet();
                    }
                });
            }
        }
        see("identity", faithful);

        // Far more threads than there can be carriers wait at once.
        CountDownLatch arrived = new CountDownLatch(3000);
        LongAdder sum = new LongAdder();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 3000; i++) {
                String text = Integer.toString(i);
                executor.submit(() -> {
                    arrived.countDown();
                    arrived.await();
                    Thread.sleep(1);
                    sum.add(Integer.parseInt(text));
                    return null;
                });
            }
        }
        see("sum", sum);

        virtually(() -> see("own trace", names(new Throwable().getStackTrace())));
        virtually(() -> see("walk", (Object) StackWalker.getInstance().walk(frames -> frames.count())));
        AtomicBoolean release = new AtomicBoolean();
        Thread parked = Thread.startVirtualThread(() -> parkDeep(40, release));
        await(parked, Thread.State.WAITING);
        List<String> trace = names(parked.getStackTrace());
        see("parked", trace.get(0), Collections.frequency(trace, "parkDeep"), trace.getLast());
        release.set(true);
        LockSupport.unpark(parked);
        parked.join();

        AtomicInteger phase = new AtomicInteger();
        Thread running = Thread.startVirtualThread(() -> spin(phase));
        while (phase.get() == 0) Thread.sleep(1);
        trace = names(running.getStackTrace());
        see("mounted", trace.contains("spin"), trace.contains("runContinuation"));
        see("carriers", Thread.getAllStackTraces().values().stream().anyMatch(frames -> names(frames).contains("spin")));
        phase.set(2);
        running.join();

        Thread sleeper = Thread.startVirtualThread(() -> failsByType("sleep", () -> Thread.sleep(1_000_000)));
        await(sleeper, Thread.State.TIMED_WAITING);
        sleeper.interrupt();
        sleeper.join();
        virtually(() -> failsByType("overflow", () -> overflow(0)));
        virtually(() -> attempt("reflection", () -> {
            LOCAL.set(1);
            return VirtualThreads.class.getDeclaredMethod("staysItself", Thread.class, int.class).invoke(null, Thread.currentThread(), 1);
        }));
    }
}

/* Expected output:
identity 20000
sum 4498500
own trace [run]
walk 2
parked park 41 run
mounted true false
carriers false
sleep java.lang.InterruptedException
overflow java.lang.StackOverflowError
reflection true
*/
