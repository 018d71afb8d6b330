// Programs that look at the VM from outside.

/** Asks its own process for a thread dump, and reads the file that standard output goes to until the dump is there. */
class DumpsThreads {
    public static void main(String[] args) throws Exception {
        synchronized (DumpsThreads.class) {
            new ProcessBuilder("sh", "-c", "kill -QUIT " + ProcessHandle.current().pid()).start().waitFor();
            java.nio.file.Path output = java.nio.file.Path.of("/proc/self/fd/1");
            while (!java.nio.file.Files.readString(output).contains("Signal Dispatcher")) Thread.sleep(5);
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
