// Going past the end of a mapped file throws InternalError soon afterwards, and leaves the mapping whole.
// @stress_gc 47
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel.MapMode;

public class TruncatedMapping extends Check {
    static final int SIZE = 8 << 20;
    static Object sink;

    static long read(ByteBuffer buffer, int index) { return buffer.getLong(index); }
    static void write(ByteBuffer buffer, int index) { buffer.putLong(index, 7); }

    /** The error is asynchronous, so this gives the VM occasions to throw it. */
    static boolean faults(Action access) throws Throwable {
        try {
            access.run();
            for (int i = 0; i < 1_000_000; i++) sink = new int[1][i & 1][1][1][1][1];
            return false;
        } catch (InternalError expected) {
            return true;
        }
    }

    public static void main(String[] args) throws Throwable {
        File path = File.createTempFile("mapping", null);
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            path.delete();
            ByteBuffer shared = file.getChannel().map(MapMode.READ_WRITE, 0, SIZE);
            ByteBuffer copied = file.getChannel().map(MapMode.PRIVATE, 0, SIZE);
            byte[] bytes = new byte[SIZE];
            for (String tier : new String[] {"cold", "warm"}) {
                file.setLength(100);
                see(tier, "read", faults(() -> sink = read(shared, SIZE / 2)), "write", faults(() -> write(shared, SIZE / 2)));
                see("private", faults(() -> sink = read(copied, SIZE / 2)));
                see("bulk", faults(() -> shared.get(0, bytes)), faults(() -> shared.put(0, bytes)));
                inParallel(4, thread -> {
                    for (int i = 0; i < 20; i++) faults(() -> { while (true) sink = new long[1][(int) read(shared, SIZE / 2) & 1]; });
                });

                file.setLength(SIZE);
                file.seek(SIZE / 2);
                file.writeLong(42);
                write(shared, SIZE - 8);
                file.seek(SIZE - 8);
                see("grown again", read(shared, SIZE / 2), read(copied, SIZE / 2), file.readLong());
                warm(i -> write(shared, (int) read(shared, 0) & 8));
            }
        }
    }
}

/* Expected output:
cold read true write true
private true
bulk true true
grown again 42 42 7
warm read true write true
private true
bulk true true
grown again 42 42 7
*/
