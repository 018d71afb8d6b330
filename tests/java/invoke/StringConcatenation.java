// Concatenation of every type, through invokedynamic, in both string encodings.
public class StringConcatenation extends Check {
    static class Nameless { @Override public String toString() { return null; } }
    static class Broken { @Override public String toString() { throw new IllegalStateException("toString"); } }

    static String integers(byte b, short s, int i, long l) { return b + ":" + s + ":" + i + l; }
    static String others(boolean z, char c, Object o) { return "\1" + z + c + "\2" + o; }
    static String pair(String a, Object b) { return a + b; }

    public static void main(String[] args) throws Throwable {
        warm(i -> others(true, 'c', "latin"));
        repeat(() -> {
            see(integers((byte) -1, (short) 2, Integer.MIN_VALUE, Long.MIN_VALUE));
            see(others(false, '\u20ac', null).replace('\1', '<').replace('\2', '>'));
            see(pair(null, new Nameless()), pair("\u00e9", '\u4e16'), pair("same", "") == "same");
        });
        float f = 0.1f;
        see(f + "/" + (double) f + "/" + -f / 0 + "/" + 1 + 2 + "/" + (1 + 2) + ('a' + 1) + (char) ('a' + 1));
        fails("throwing operand", () -> pair("a", new Broken()));
    }
}

/* Expected output:
-1:2:-2147483648-9223372036854775808
<false€>null
nullnull é世 false
0.1/0.10000000149011612/-Infinity/12/398b
throwing operand java.lang.IllegalStateException toString
*/
