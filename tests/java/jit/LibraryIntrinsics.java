// The library methods that compiled code replaces give what their bytecode gives, at the edges too.
// @stress_gc 1009
// @stress_deopt 4001
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.CRC32;

public class LibraryIntrinsics extends Check {
    static long numbers(Random random) {
        BigInteger left = new BigInteger(1 + random.nextInt(900), random), right = new BigInteger(1 + random.nextInt(900), random);
        BigInteger modulus = new BigInteger(33 + random.nextInt(300), random).setBit(0).setBit(32);
        return left.multiply(right).hashCode() * 31L + left.pow(2).hashCode() + left.modPow(BigInteger.valueOf(65537), modulus).hashCode();
    }

    static long text(Random random) {
        StringBuilder letters = new StringBuilder();
        for (int i = random.nextInt(100); i > 0; i--) letters.append((char) ('a' + random.nextInt(3)));
        String narrow = letters.toString(), wide = narrow + '\u2192' + narrow;
        int from = random.nextInt(120) - 10;
        return narrow.indexOf("abca", from) * 961L + narrow.indexOf('c', from) * 31 + wide.indexOf('\u2192', from)
            + wide.indexOf('c', from) + narrow.indexOf("") + new String(wide.toCharArray(), 0, narrow.length()).hashCode()
            + (narrow.equals(wide.substring(0, narrow.length())) ? 7 : 0) + narrow.indexOf(0x161);
    }

    public static void main(String[] args) throws Throwable {
        Random random = new Random(1);
        long numbers = 0, text = 0;
        for (int i = 0; i < 6000; i++) numbers = numbers * 31 + numbers(random);
        for (int i = 0; i < 12_000; i++) text = text * 31 + text(random);
        see("numbers", numbers, "text", text);

        byte[] data = new byte[1000];
        random.nextBytes(data);
        for (String name : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512"}) {
            MessageDigest digest = MessageDigest.getInstance(name);
            for (int i = 0; i < 3000; i++) digest.update(data, i % 7, i % 500);
            see(name, Arrays.hashCode(digest.digest()));
        }
        CRC32 crc = new CRC32();
        for (int i = 0; i < 12_000; i++) crc.update(data, i % 7, i % 500);
        see("CRC-32", crc.getValue());

        Class<?>[] classes = {int.class, int[].class, Runnable.class, String.class, Object.class};
        double[] powers = {1, Double.NaN, -1, Double.NEGATIVE_INFINITY, 2, 10, Double.NaN, 0, -8, 1.0 / 3};
        repeat(() -> {
            for (int i = 0; i < powers.length; i += 2) see(Math.pow(powers[i], powers[i + 1]));
            for (Class<?> type : classes) {
                see(type.isArray(), type.isInterface(), type.isPrimitive(), type.isInstance("s"), classes[4].isAssignableFrom(type),
                    Array.getLength(Array.newInstance(type, 3)));
            }
        });
    }
}

/* Expected output:
numbers -4037217610462837006 text 6804498038666390868
MD5 -575867689
SHA-1 1005023159
SHA-256 -1444340655
SHA-512 -2074516525
CRC-32 3834548146
NaN
NaN
1024.0
1.0
NaN
false false true false false 3
true false false false true 3
false true false false true 3
false false false true true 3
false false false true true 3
*/
