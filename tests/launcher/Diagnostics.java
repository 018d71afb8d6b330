// Programs that look at the VM from outside.

/** Deadlocks two threads, asks itself for a thread dump, and reads its own output file until the dump is there. */
class DumpsThreads {
    public static void main(String[] args) throws Exception {
        Object[] locks = {new Object(), new Object()};
        java.util.concurrent.Phaser bothHoldOne = new java.util.concurrent.Phaser(2);
        Thread[] threads = new Thread[2];
        for (int i = 0; i < 2; i++) {
            Object first = locks[i], second = locks[1 - i];
            threads[i] = new Thread(() -> {
                synchronized (first) {
                    bothHoldOne.arriveAndAwaitAdvance();
                    synchronized (second) {}
                }
            }, "stuck" + i);
            threads[i].setDaemon(true);
            threads[i].start();
        }
        for (Thread thread : threads) while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        synchronized (DumpsThreads.class) {
            new ProcessBuilder("sh", "-c", "kill -QUIT " + ProcessHandle.current().pid()).start().waitFor();
            java.nio.file.Path output = java.nio.file.Path.of("/proc/self/fd/1");
            while (!java.nio.file.Files.readString(output).contains("held by")) Thread.sleep(5);
        }
    }
}

/** Its order depends on a salt that the JDK draws at each start. */
class SetOrder {
    public static void main(String[] args) {
        System.out.println(java.util.Set.of("abcdefghijklmnopqrstuvwxyz".split("")));
    }
}

class FillsHeap {
    public static void main(String[] args) {
        for (Object[] list = null; ; ) list = new Object[] {list, new byte[1000]};
    }
}
