// Every way of blocking shows its state and ends on an interrupt; a permit is kept for the next park.
// @stress_gc 19
import java.util.concurrent.locks.LockSupport;

public class ParkAndInterrupt extends Check {
    static final Object LOCK = new Object();
    static volatile int turn;

    static void interrupt(String label, Thread.State state, Action block) throws Exception {
        Thread thread = start(label, () -> {
            fails(label, block);
            see("  flag", Thread.currentThread().isInterrupted());
        });
        await(thread, state);
        thread.interrupt();
        thread.join();
    }

    public static void main(String[] args) throws Throwable {
        Thread main = Thread.currentThread();
        interrupt("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interrupt("wait", Thread.State.WAITING, () -> { synchronized (LOCK) { LOCK.wait(); } });
        interrupt("timed wait", Thread.State.TIMED_WAITING, () -> { synchronized (LOCK) { LOCK.wait(Long.MAX_VALUE); } });
        interrupt("join", Thread.State.WAITING, main::join);
        interrupt("park", Thread.State.WAITING, () -> { while (!Thread.currentThread().isInterrupted()) LockSupport.park(); });
        interrupt("timed park", Thread.State.TIMED_WAITING, () -> { while (!Thread.currentThread().isInterrupted()) LockSupport.parkNanos(Long.MAX_VALUE); });
        main.interrupt();
        LockSupport.park();
        fails("interrupted beforehand", () -> Thread.sleep(60_000));
        LockSupport.unpark(main);
        LockSupport.park();
        LockSupport.parkUntil(1);
        LockSupport.parkNanos(1000);
        Thread partner = start("partner", () -> {
            for (int i = 1; i < 2 * HOT; i += 2) {
                while (turn != i) LockSupport.park();
                turn = i + 1;
                LockSupport.unpark(main);
            }
        });
        for (int i = 0; i < 2 * HOT; i += 2) {
            while (turn != i) LockSupport.park();
            turn = i + 1;
            LockSupport.unpark(partner);
        }
        partner.join();
        see("turns", turn, partner.getState(), partner.isAlive());
        failsByType("second start", partner::start);
    }
}

/* Expected output:
sleep java.lang.InterruptedException sleep interrupted
  flag false
wait java.lang.InterruptedException null
  flag false
timed wait java.lang.InterruptedException null
  flag false
join java.lang.InterruptedException null
  flag false
park did not throw
  flag true
timed park did not throw
  flag true
interrupted beforehand java.lang.InterruptedException sleep interrupted
turns 12000 TERMINATED false
second start java.lang.IllegalThreadStateException
*/
