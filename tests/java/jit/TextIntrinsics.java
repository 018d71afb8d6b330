// Comparing, searching and encoding give what their bytecode gives, wherever the telling char is.
// @stress_gc 499
// @stress_deopt 2003
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;

public class TextIntrinsics extends Check {
    static long compare(char[] left, char[] right) {
        String first = new String(left), second = new String(right), end = second.substring(Math.max(0, right.length - 5));
        long hash = first.compareTo(second) * 31L + Arrays.mismatch(left, right);
        hash = hash * 31 + Arrays.compare(first.getBytes(ISO_8859_1), second.getBytes(ISO_8859_1));
        hash = hash * 31 + first.indexOf(end) + first.indexOf("ab", left.length / 3) * 256;
        hash = hash * 31 + US_ASCII.encode(CharBuffer.wrap(right)).hashCode() + ISO_8859_1.encode(CharBuffer.wrap(right)).hashCode();
        return hash * 31 + Arrays.mismatch(second.toCharArray(), right);
    }

    /** Decodes into an array that is too long, to show a write past the end. */
    static long base64(byte[] bytes, int kind, int damage) {
        byte[] text = (kind == 0 ? Base64.getEncoder() : kind == 1 ? Base64.getUrlEncoder() : Base64.getMimeEncoder()).encode(bytes);
        long hash = Arrays.hashCode(text);
        if (damage < text.length) text[damage] = (byte) "=\n-/\u00c1@[`{:".charAt(damage % 10);
        byte[] decoded = new byte[bytes.length + 40];
        try {
            hash += (kind == 0 ? Base64.getDecoder() : kind == 1 ? Base64.getUrlDecoder() : Base64.getMimeDecoder()).decode(text, decoded);
        } catch (IllegalArgumentException refusal) {
            hash++;
        }
        return hash * 31 + Arrays.hashCode(decoded);
    }

    public static void main(String[] args) {
        Random random = new Random(5);
        long hash = 0;
        for (int i = 0; i < 5000; i++) {
            char[] left = new char[1 + random.nextInt(i % 8 == 0 ? 220 : 20)];
            Arrays.fill(left, 'a');
            left[random.nextInt(left.length)] = "b\u00e9\u2192".charAt(i % 3);
            char[] right = Arrays.copyOf(left, left.length - i % 2);
            if (i % 5 != 0 && right.length > 0) right[random.nextInt(right.length)] = "ab\u0080\u00ff\u0161\uff61".charAt(random.nextInt(6));
            hash = hash * 31 + compare(left, right);
        }
        see(hash);
        for (int i = 0; i < 5000; i++) {
            byte[] bytes = new byte[random.nextInt(i % 8 == 0 ? 400 : 30)];
            random.nextBytes(bytes);
            hash = hash * 31 + base64(bytes, i % 3, random.nextInt(800));
        }
        see(hash);
    }
}

/* Expected output:
-2496952675551341881
5333917205316163459
*/
