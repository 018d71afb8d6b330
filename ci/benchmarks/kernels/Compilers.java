import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.List;

/**
 * The JVM's threads with "compil" in their name, as Linux shows them. They are found once and then polled with
 * very little Java code, since polling that got compiled would keep them busy itself.
 */
final class Compilers {
    /** A thread's `stat` file, which reads "ID (NAME) STATE ...", and the position of the state. */
    private record Watched(RandomAccessFile stat, int stateAt) {}

    private final List<Watched> threads = new ArrayList<>();

    Compilers() {
        for (File thread : new File("/proc/self/task").listFiles()) {
            try {
                RandomAccessFile stat = new RandomAccessFile(new File(thread, "stat"), "r");
                byte[] bytes = new byte[32];
                stat.readFully(bytes);
                String start = new String(bytes);
                if (start.contains("compil") || start.contains("Compil")) {
                    threads.add(new Watched(stat, start.lastIndexOf(')') + 2));
                } else {
                    stat.close();
                }
            } catch (IOException e) {
                // The thread has ended.
            }
        }
    }

    boolean areBusy() {
        for (Watched thread : threads) {
            try {
                thread.stat.seek(thread.stateAt);
                if (thread.stat.read() == 'R') return true;
            } catch (IOException e) {
                // The thread has ended.
            }
        }
        return false;
    }
}
