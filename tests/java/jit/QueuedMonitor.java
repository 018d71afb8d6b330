// The monitor of a new reference object excludes a thread that has taken the object from its queue.
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.FutureTask;

public class QueuedMonitor {
    static final int TURNS = 300_000;

    static class Counter extends WeakReference<Object> {
        int count;

        Counter(ReferenceQueue<Object> queue) {
            super(new Object(), queue);
        }
    }

    static Counter count(ReferenceQueue<Object> queue, Runnable pause, int turns) {
        Counter counter = new Counter(queue);
        pause.run();
        for (int i = 0; i < turns; i++) synchronized (counter) { counter.count++; }
        return counter;
    }

    public static void main(String[] args) throws Exception {
        Runnable[] pauses = {() -> {}, () -> {}, () -> {}};
        ReferenceQueue<Object> unread = new ReferenceQueue<>(), queue = new ReferenceQueue<>();
        for (int i = 0; i < 12_000; i++) count(i % 2 == 0 ? unread : null, pauses[i % 3], 3);
        FutureTask<Counter> rival = new FutureTask<>(() -> {
            Counter counter = (Counter) queue.remove();
            for (int i = 0; i < TURNS; i++) synchronized (counter) { counter.count++; }
            return counter;
        });
        new Thread(rival).start();
        count(queue, System::gc, TURNS);
        System.out.println(rival.get().count);
    }
}

/* Expected output:
600000
*/
