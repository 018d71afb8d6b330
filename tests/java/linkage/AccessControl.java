// Private, package, protected, nestmate, module and final rules are enforced when an instruction first runs.
// @stress_gc 59
public class AccessControl extends Check {
    static final String OWNER = """
        class public p/Owner members p/Mate
        field private static secret I
        field static shared I
        field public static final fixed I
        method private static hidden ()V; return
        method protected static inherited ()V; return
        method name ()I; iconst_1; ireturn
        method public static callName (Lp/Owner;)I; aload 0; invokevirtual p/Owner name ()I; ireturn
        class p/Internal
        """;

    static void from(String header, String code) {
        String name = header.split(" ")[0];
        Assembler classes = new Assembler(OWNER + "class public " + header + "\nmethod public static run (Z)I\n"
                + "iload 0; ifne use; iconst_m1; ireturn\nuse: " + code + "\nireturn\nmethod name ()I; iconst_2; ireturn");
        attempt(name, () -> {
            String run = name.replace('/', '.').concat(".run");
            return java.util.List.of(classes.call(run, false), classes.call(run, true));
        });
    }

    public static void main(String[] args) throws Throwable {
        from("p/PrivateField", "getstatic p/Owner secret I");
        from("p/PrivateMethod", "invokestatic p/Owner hidden ()V; iconst_0");
        from("p/Mate host p/Owner", "invokestatic p/Owner hidden ()V; getstatic p/Owner secret I");
        from("p/Neighbour", "getstatic p/Owner shared I");
        from("q/PackageField", "getstatic p/Owner shared I");
        from("q/PackageClass", "new p/Internal; pop; iconst_0");
        from("q/Stranger", "invokestatic p/Owner inherited ()V; iconst_0");
        from("q/Heir extends p/Owner", "invokestatic p/Owner inherited ()V; iconst_0");
        from("p/FinalField", "iconst_1; putstatic p/Owner fixed I; iconst_0");
        from("q/Unexported", "invokestatic jdk/internal/misc/VM initLevel ()I");
        for (String name : new String[] {"p/Overrides", "q/DoesNotOverride"}) {
            from(name + " extends p/Owner", "new " + name + "; dup; invokespecial " + name + " <init> ()V; invokestatic p/Owner callName (Lp/Owner;)I");
        }
        Assembler impostor = new Assembler(OWNER + "class public p/Impostor host p/Owner\nmethod public static run ()I; getstatic p/Owner secret I; ireturn");
        failsByType("not listed in the nest", () -> impostor.call("p.Impostor.run"));
        Assembler otherLoader = new Assembler("other", new Assembler(OWNER), "class public p/Far\nmethod public static run ()I; getstatic p/Owner shared I; ireturn");
        fails("same package name, other loader", () -> otherLoader.call("p.Far.run"));
    }
}

/* Expected output:
p/PrivateField java.lang.IllegalAccessError class p.PrivateField tried to access private field p.Owner.secret (p.PrivateField and p.Owner are in unnamed module of loader 'assembled' @)
p/PrivateMethod java.lang.IllegalAccessError class p.PrivateMethod tried to access private method 'void p.Owner.hidden()' (p.PrivateMethod and p.Owner are in unnamed module of loader 'assembled' @)
p/Mate [-1, 0]
p/Neighbour [-1, 0]
q/PackageField java.lang.IllegalAccessError class q.PackageField tried to access field p.Owner.shared (q.PackageField and p.Owner are in unnamed module of loader 'assembled' @)
q/PackageClass java.lang.IllegalAccessError failed to access class p.Internal from class q.PackageClass (p.Internal and q.PackageClass are in unnamed module of loader 'assembled' @)
q/Stranger java.lang.IllegalAccessError class q.Stranger tried to access protected method 'void p.Owner.inherited()' (q.Stranger and p.Owner are in unnamed module of loader 'assembled' @)
q/Heir [-1, 0]
p/FinalField java.lang.IllegalAccessError Update to static final field p.Owner.fixed attempted from a different class (p.FinalField) than the field's declaring class
q/Unexported java.lang.IllegalAccessError class q.Unexported (in unnamed module @) cannot access class jdk.internal.misc.VM (in module java.base) because module java.base does not export jdk.internal.misc to unnamed module @
p/Overrides [-1, 2]
q/DoesNotOverride [-1, 1]
not listed in the nest java.lang.IllegalAccessError
same package name, other loader java.lang.IllegalAccessError class p.Far tried to access field p.Owner.shared (p.Far is in unnamed module of loader 'other' @; p.Owner is in unnamed module of loader 'assembled' @)
*/
