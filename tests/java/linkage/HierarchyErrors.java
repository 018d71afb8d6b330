// A class with an impossible place in the hierarchy is refused when it is defined.
// @stress_gc 59
public class HierarchyErrors extends Check {
    static final String PARENTS = """
        class public final Closed
        class public Open
        method public final fixed ()V; return
        method private final own ()V; return
        class public interface Face
        class public Sealed permits Allowed
        class public interface SealedFace permits Allowed
        class p/Internal
        class public Ring extends Circular
        class public interface RingFace implements CircularFace
        """;

    static void define(String name, String rest) {
        attempt(name, () -> Class.forName(name, true, new Assembler(PARENTS + "class public " + rest.replace("%", name))));
    }

    public static void main(String[] args) throws Throwable {
        define("Allowed", "% extends Sealed implements SealedFace");
        define("Shadows", "% extends Open\nmethod public own ()V; return");
        define("OfFinal", "% extends Closed");
        define("OverridesFinal", "% extends Open\nmethod public fixed ()V; return");
        define("OfInterface", "% extends Face");
        define("ImplementsClass", "% implements Open");
        define("OfSealed", "% extends Sealed");
        define("OfSealedInterface", "% implements SealedFace");
        define("OfInaccessible", "% extends p/Internal");
        define("OfAbsent", "% extends Absent");
        define("Circular", "% extends Ring");
        define("CircularFace", "interface % implements RingFace");
    }
}

/* Expected output:
Allowed Allowed
Shadows Shadows
OfFinal java.lang.IncompatibleClassChangeError class OfFinal cannot inherit from final class Closed
OverridesFinal java.lang.IncompatibleClassChangeError class OverridesFinal overrides final method Open.fixed()V
OfInterface java.lang.IncompatibleClassChangeError class OfInterface has interface Face as super class
ImplementsClass java.lang.IncompatibleClassChangeError class ImplementsClass can not implement Open, because it is not an interface (Open is in unnamed module of loader 'assembled' @)
OfSealed java.lang.IncompatibleClassChangeError class OfSealed cannot inherit from sealed class Sealed
OfSealedInterface java.lang.IncompatibleClassChangeError class OfSealedInterface cannot implement sealed interface SealedFace
OfInaccessible java.lang.IllegalAccessError class OfInaccessible cannot access its superclass p.Internal (OfInaccessible and p.Internal are in unnamed module of loader 'assembled' @)
OfAbsent java.lang.NoClassDefFoundError Absent
Circular java.lang.ClassCircularityError Circular
CircularFace java.lang.ClassCircularityError CircularFace
*/

/* Since JDK 25:
@@ 7 2
OfSealed java.lang.IncompatibleClassChangeError Failed listed permitted subclass check: class OfSealed is not a permitted subclass of Sealed
OfSealedInterface java.lang.IncompatibleClassChangeError Failed listed permitted subclass check: class OfSealedInterface is not a permitted subclass of SealedFace
*/
