// Threads in loops without calls can still be stopped, for collections and for stack traces.
// @stress_deopt 100003
// @stress_gc 19
public class Safepoints extends Check {
    static volatile boolean stop;
    static volatile int started;

    static long spin(int[] data) {
        long turns = 0;
        while (!stop) {
            for (int i = 0; i < data.length; i++) data[i]++;
            if (++turns == 5_000) started++;
        }
        return turns;
    }

    public static void main(String[] args) throws Throwable {
        Thread spinner = start("spinner", () -> {
            int[] data = new int[16];
            int turns = (int) spin(data);
            see("no update was lost in a move", java.util.Arrays.stream(data).allMatch(value -> value == turns));
        });
        while (started == 0) Thread.sleep(1);
        int inSpin = 0;
        for (int i = 0; i < 10; i++) {
            System.gc();
            if (spinner.getStackTrace()[0].getMethodName().equals("spin")) inSpin++;
        }
        see("traces", inSpin, spinner.getState());
        stop = true;
        spinner.join();
    }
}

/* Expected output:
traces 10 RUNNABLE
no update was lost in a move true
*/
