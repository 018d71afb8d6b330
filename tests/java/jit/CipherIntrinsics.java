// AES in each mode, and the checksums, give what their bytecode gives: in pieces of any length, and in place.
// @stress_gc 211
// @stress_deopt 2003
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class CipherIntrinsics extends Check {
    static final Random RANDOM = new Random(3);

    static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static int pieces(String algorithm, String mode, int direction, int keyLength) throws Exception {
        Cipher cipher = Cipher.getInstance(algorithm + "/" + mode + "/NoPadding");
        byte[] start = new byte[cipher.getBlockSize()], data = bytes(400);
        // The counter soon carries out of its low half.
        Arrays.fill(start, 7, start.length, (byte) -1);
        cipher.init(direction, new SecretKeySpec(bytes(keyLength), algorithm), mode.equals("ECB") ? null : new IvParameterSpec(start));
        for (int i = 0; i < 900; i++) cipher.update(data, i % 40, i % 9 == 0 ? i % 300 : 16 + i % 20, data, i % 3 * 20);
        return Arrays.hashCode(data);
    }

    static int authenticated() throws Exception {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        SecretKeySpec key = new SecretKeySpec(bytes(32), "AES");
        byte[] data = bytes(300);
        int hash = 0;
        for (int i = 0; i < 500; i++) {
            GCMParameterSpec nonce = new GCMParameterSpec(128, bytes(12));
            cipher.init(Cipher.ENCRYPT_MODE, key, nonce);
            byte[] sealed = cipher.doFinal(data, 0, i % 5 == 0 ? i % 300 : i % 40);
            cipher.init(Cipher.DECRYPT_MODE, key, nonce);
            hash = hash * 31 + Arrays.hashCode(sealed) + Arrays.hashCode(cipher.doFinal(sealed));
        }
        return hash;
    }

    public static void main(String[] args) throws Throwable {
        for (String mode : new String[] {"ECB", "CBC", "CTR"}) {
            for (int direction : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
                see(mode, pieces("AES", mode, direction, 16), pieces("AES", mode, direction, 16),
                    pieces("AES", mode, direction, 24), pieces("AES", mode, direction, 32));
            }
        }
        see("GCM", authenticated());
        see("another cipher", pieces("RC2", "CBC", Cipher.ENCRYPT_MODE, 16), pieces("AES", "CBC", Cipher.ENCRYPT_MODE, 16));
        byte[] data = bytes(300);
        for (Checksum checksum : new Checksum[] {new CRC32C(), new Adler32()}) {
            for (int i = 0; i < 6000; i++) checksum.update(data, i % 7, i % 290);
            see(checksum.getValue());
        }
    }
}

/* Expected output:
ECB 651810003 1506941342 233591898 126170196
ECB -1501944722 659060716 1481335804 -1415136613
CBC -94963061 1877519486 -1169888486 2098679320
CBC -1772351732 1798953070 1909961658 48498461
CTR -1573896894 -807895642 -1962648190 -1366385615
CTR 1217257264 1334559624 -559762050 -1993414504
GCM 456109635
another cipher 104454680 1258864388
858191063
464708352
*/
