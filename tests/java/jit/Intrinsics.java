// Library methods that a VM may replace give the specified results at their edges and for every length.
// @stress_gc 701
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.zip.*;

public class Intrinsics extends Check {
    static void bits(long l) {
        int i = (int) l;
        see(Integer.bitCount(i), Long.numberOfLeadingZeros(l), Integer.numberOfTrailingZeros(i), Long.reverseBytes(l), Short.reverseBytes((short) i),
                (int) Character.reverseBytes((char) i),
                Integer.rotateLeft(i, -1), Math.abs(i), Math.min(l, i), Math.multiplyHigh(l, -3), Math.floorMod(i, 7));
    }

    static void reals(double a, double b) {
        see(Math.min(a, b), Math.max((float) a, (float) b), Math.abs(a), Math.sqrt(a), Math.floor(a), Math.ceil(a), Math.rint(a), Math.round(a),
                Math.copySign(1, b), Math.signum(a));
    }

    static long bulk(int length) {
        byte[] bytes = new byte[length + 3];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (i * 7);
        byte[] other = bytes.clone();
        System.arraycopy(other, 0, other, 3, length);
        System.arraycopy(other, 2, other, 1, length);
        Arrays.fill(other, length / 2, length, (byte) -1);
        String latin = new String(bytes, StandardCharsets.ISO_8859_1), wide = latin.concat("\u20ac");
        CRC32 crc = new CRC32();
        crc.update(other, 1, length);
        long sum = mix(crc.getValue(), Arrays.mismatch(bytes, other) + latin.indexOf(latin.substring(length)) + wide.indexOf('\u20ac'));
        sum = mix(sum, latin.compareTo(wide) + wide.hashCode() + wide.getBytes(StandardCharsets.UTF_8).length);
        return mix(sum, wide.substring(0, length + 3).equals(latin) ? new String(wide.toCharArray()).lastIndexOf('\7') : -1);
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> Math.addExact(Math.multiplyExact(i, 3), Math.toIntExact(i)));
        repeat(() -> {
            bits(0);
            bits(0x1234_5678_8000_0000L);
            bits(-129);
            reals(-0.0, 0.0);
            reals(2.5, -1);
            reals(-0.5, 1);
            reals(Double.NaN, 1);
        });
        fails("addExact", () -> Math.addExact(Integer.MAX_VALUE, 1));
        fails("multiplyExact", () -> Math.multiplyExact(Long.MIN_VALUE, -1));
        see(Math.pow(2, 10), Math.pow(-8, 1 / 3.0), Math.exp(0), Math.log(0), Math.sin(-0.0), Math.fma(0.1, 10, -1), StrictMath.cos(1e22));
        long sum = 0;
        for (int i = 0; i < HOT; i++) sum = mix(sum, bulk(i % 1000 == 0 ? 300 + i / 1000 : i % 35));
        see("bulk", sum);
        BigInteger digest = new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(new byte[1000]));
        see(digest.toString(16), digest.pow(40).modPow(digest, BigInteger.ONE.shiftLeft(127).subtract(BigInteger.ONE)));
    }
}

/* Expected output:
0 64 32 0 0 0 0 0 0 0 0
1 3 31 551774729234 0 0 1073741824 -2147483648 -2147483648 -1 5
31 0 0 9223372036854775807 32767 32767 -65 129 -129 0 4
-0.0 0.0 0.0 -0.0 -0.0 -0.0 -0.0 0 1.0 -0.0
-1.0 2.5 2.5 1.5811388300841898 2.0 3.0 2.0 3 -1.0 1.0
-0.5 1.0 0.5 NaN -1.0 -0.0 -0.0 0 1.0 -1.0
NaN NaN NaN NaN NaN NaN NaN 0 1.0 NaN
addExact java.lang.ArithmeticException integer overflow
multiplyExact java.lang.ArithmeticException long overflow
1024.0 NaN 1.0 -Infinity -0.0 5.551115123125783E-17 0.523214785395139
bulk 4076055539974690371
541b3e9daa09b20bf85fa273e5cbd3e80185aa4ec298e765db87742b70138a53 13151572875304863281276846198445380022
*/
