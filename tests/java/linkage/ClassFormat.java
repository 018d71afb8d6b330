// Malformed class files are refused with a ClassFormatError, wherever they are cut off.
// @stress_gc 59
import java.util.Arrays;
import java.util.TreeSet;

public class ClassFormat extends Check {
    static void define(String label, String text) {
        failsByType(label, () -> new Assembler("class public " + text).loadClass("Subject"));
    }

    static void raw(byte[] bytes) { new Assembler("").define(null, bytes); }

    static byte[] changed(byte[] bytes, int index, int value) {
        byte[] copy = bytes.clone();
        copy[index] = (byte) value;
        return copy;
    }

    public static void main(String[] args) throws Throwable {
        byte[] valid = new Assembler("class public Subject\nfield static x J long 5").bytes("Subject");
        failsByType("valid", () -> raw(valid));
        TreeSet<String> outcomes = new TreeSet<>();
        for (int length = 0; length < valid.length; length++) {
            try {
                raw(Arrays.copyOf(valid, length));
                outcomes.add("accepted");
            } catch (Throwable thrown) {
                outcomes.add(thrown.getClass().getName());
            }
        }
        see("truncated", outcomes);
        failsByType("extra byte", () -> raw(Arrays.copyOf(valid, valid.length + 1)));
        failsByType("magic", () -> raw(changed(valid, 0, 0)));
        failsByType("constant tag", () -> raw(changed(valid, 10, 2)));
        failsByType("zero in a name", () -> raw(changed(valid, 13, 0)));
        fails("too new", () -> raw(changed(valid, 7, 99)));
        failsByType("preview", () -> raw(changed(changed(valid, 4, 255), 5, 255)));
        define("abstract and final", "abstract final Subject");
        define("duplicate field", "Subject\nfield x I\nfield x I");
        define("duplicate method", "Subject\nmethod native f ()V\nmethod native f ()V");
        define("field descriptor", "Subject\nfield x V");
        define("method name", "Subject\nmethod native a.b ()V");
        define("no code", "Subject\nmethod f ()V");
        define("two visibilities", "Subject\nfield public private x I");
        define("constant type", "Subject\nfield static x I string text");
        define("too many parameters", "Subject\nmethod static native f (" + "J".repeat(128) + ")V");
        define("interface field", "interface Subject\nfield x I");
    }
}

/* Expected output:
valid did not throw
truncated [java.lang.ClassFormatError]
extra byte java.lang.ClassFormatError
magic java.lang.ClassFormatError
constant tag java.lang.ClassFormatError
zero in a name java.lang.ClassFormatError
too new java.lang.UnsupportedClassVersionError <Unknown> has been compiled by a more recent version of the Java Runtime (class file version 99.0), this version of the Java Runtime only recognizes class file versions up to 61.0
preview java.lang.UnsupportedClassVersionError
abstract and final java.lang.ClassFormatError
duplicate field java.lang.ClassFormatError
duplicate method java.lang.ClassFormatError
field descriptor java.lang.ClassFormatError
method name java.lang.ClassFormatError
no code java.lang.ClassFormatError
two visibilities java.lang.ClassFormatError
constant type java.lang.ClassFormatError
too many parameters java.lang.ClassFormatError
interface field java.lang.ClassFormatError
*/

/* Since JDK 21:
@@ 7 1
too new java.lang.UnsupportedClassVersionError <Unknown> has been compiled by a more recent version of the Java Runtime (class file version 99.0), this version of the Java Runtime only recognizes class file versions up to 65.0
*/

/* Since JDK 25:
@@ 7 1
too new java.lang.UnsupportedClassVersionError <Unknown> has been compiled by a more recent version of the Java Runtime (class file version 99.0), this version of the Java Runtime only recognizes class file versions up to 69.0
*/
