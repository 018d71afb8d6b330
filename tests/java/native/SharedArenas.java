// Closing a shared arena stops a compiled loop that reads it, before the memory is unmapped.
// @jdk 21..
// @options --enable-preview
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

public class SharedArenas extends Check {
    static final int COUNT = 1 << 14;

    static int sum(MemorySegment segment) {
        int sum = 0;
        for (int i = 0; i < COUNT; i++) sum += segment.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static String readUntilClosed(MemorySegment segment, Semaphore passes) {
        try {
            while (sum(segment) == 5) passes.release();
            return "wrong sum";
        } catch (IllegalStateException closed) {
            return closed.getMessage();
        }
    }

    /** JDK 21 may refuse while another thread is in an access. */
    static void close(Arena arena) {
        while (arena.scope().isAlive()) {
            try {
                arena.close();
            } catch (IllegalStateException busy) {
                Thread.yield();
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        var endings = new java.util.TreeSet<String>();
        try (FileChannel file = FileChannel.open(Files.createTempFile("arena", null),
                StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            for (int round = 0; round < 20; round++) {
                Arena arena = Arena.ofShared();
                MemorySegment segment = file.map(FileChannel.MapMode.READ_WRITE, 0, 4L * COUNT, arena);
                segment.setAtIndex(JAVA_INT, COUNT - 1, 5);
                Semaphore passes = new Semaphore(0);
                FutureTask<String> reader = new FutureTask<>(() -> readUntilClosed(segment, passes));
                (round % 2 == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(reader);
                passes.acquire(3);
                close(arena);
                endings.add(reader.get());
            }
        }
        see(endings);
    }
}

/* Expected output:
[Already closed]
*/
