import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.CRC32;

/** Buffers, digests and checksums. */
final class Bytes {
    /** Records written to a heap buffer and read from a direct one. */
    static final class Buffers extends Kernel {
        final ByteBuffer heap = ByteBuffer.allocate(14 * 8000);
        final ByteBuffer direct = ByteBuffer.allocateDirect(heap.capacity()).order(ByteOrder.LITTLE_ENDIAN);

        Buffers() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            heap.clear();
            for (int i = 0; heap.hasRemaining(); i++) heap.putInt(i).putShort((short) (i * 7)).putLong(i * 1_000_003L);
            direct.clear().put(heap.flip()).flip();
            long sum = 0;
            while (direct.hasRemaining()) sum += direct.getInt() + direct.getShort() ^ direct.getLong();
            return sum;
        }
    }

    /** SHA-256, SHA-1 and MD5. */
    static final class Digests extends Kernel {
        final byte[] data = randomBytes(32_000);
        final MessageDigest[] digests = {
            MessageDigest.getInstance("SHA-256"), MessageDigest.getInstance("SHA-1"), MessageDigest.getInstance("MD5")};

        Digests() throws NoSuchAlgorithmException {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            long hash = 0;
            for (MessageDigest digest : digests) {
                for (int at = 0; at < data.length; at += 500) digest.update(data, at, 500);
                hash = hash * 31 + Arrays.hashCode(digest.digest());
            }
            return hash;
        }
    }

    /** Base64, CRC-32 and comparing arrays. */
    static final class Encode extends Kernel {
        final byte[] data = randomBytes(600);

        Encode() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            CRC32 crc = new CRC32();
            long equal = 0;
            for (int i = 0; i < 200; i++) {
                byte[] encoded = Base64.getEncoder().encode(data);
                crc.update(encoded);
                if (Arrays.equals(Base64.getDecoder().decode(encoded), data)) equal++;
            }
            return crc.getValue() + equal;
        }
    }
}
