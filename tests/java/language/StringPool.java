// Equal literals are one object in all classes, computed strings are not, and the pool survives collections.
public class StringPool extends Check {
    static final String CONSTANT = "mer" + "api";
    static String prefix = "mer";
    static class Other { static String literal() { return "merapi"; } }

    static class LoadedLate { static String literal() { return "late literal"; } }

    public static void main(String[] args) throws Throwable {
        String early = new StringBuilder("late ").append("literal").toString();
        see("interned before its literal", early.intern() == early, LoadedLate.literal() == early);
        String[] kept = new String[500];
        for (int i = 0; i < kept.length; i++) kept[i] = Integer.toString(i * 7919, 36).concat("\u20ac").intern();
        repeat(() -> {
            String computed = prefix.concat("api");
            see("literals", CONSTANT == "merapi", Other.literal() == "merapi");
            see("computed", computed == CONSTANT, computed.equals(CONSTANT), computed.intern() == CONSTANT);
            see("new", new String(CONSTANT) == CONSTANT, new String("").intern() == "");
            see("class library", Boolean.toString(true) == "true", Other.class.getName() == "StringPool$Other");
            see("zero", new String(new char[] {'a', 0, 'b'}).intern() == "a\0b");
            see("surrogates", new String(new char[] {0xd800}).intern() == "\ud800", "\ud83c\udf0b".codePointAt(0));
            see("latin", new String(new char[] {0xe9}).intern() == "\u00e9", "Aa".hashCode(), "Aa" == "BB");
        });
        System.gc();
        int same = 0;
        for (int i = 0; i < kept.length; i++) if (new String(kept[i].toCharArray()).intern() == kept[i]) same++;
        see("after a collection", same);
    }
}

/* Expected output:
interned before its literal true true
literals true true
computed false true true
new false true
class library true true
zero true
surrogates true 127755
latin true 2112 false
after a collection 500
*/
