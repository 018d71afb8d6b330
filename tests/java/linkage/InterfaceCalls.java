// The checks that calls of interface methods make on receivers and names, which the verifier leaves to linking.
public class InterfaceCalls extends Check {
    static final String CLASSES = """
        class public interface Top
        method public abstract declared ()I
        method public inherited ()I; iconst_1; ireturn
        method public static utility ()I; iconst_2; ireturn
        class public interface Sub implements Top
        method private secret ()I; iconst_3; ireturn
        method public static viaSecret (Ljava/lang/Object;)I; aload 0; invokeinterface Sub secret ()I; ireturn
        class public OnlyTop implements Top
        method public declared ()I; iconst_4; ireturn
        class public Full implements Sub
        method public declared ()I; iconst_5; ireturn
        method public abstractSuper ()I; aload 0; invokespecial Sub declared ()I interface; ireturn
        class public Hiding implements Sub
        method declared ()I; iconst_5; ireturn
        class public Static implements Sub
        method public static declared ()I; iconst_5; ireturn
        class public abstract Reabstracted implements Sub
        method public abstract inherited ()I
        class public BelowAbstract extends Reabstracted
        class public Calls
        method public static declared (Ljava/lang/Object;)I; aload 0; invokeinterface Sub declared ()I; ireturn
        method public static inherited (Ljava/lang/Object;)I; aload 0; invokeinterface Sub inherited ()I; ireturn
        method public static hash (Ljava/lang/Object;)I; aload 0; invokeinterface Sub hashCode ()I; iconst_0; iand; ireturn
        method public static type (Ljava/lang/Object;)Ljava/lang/Object;
            aload 0; invokeinterface Sub getClass ()Ljava/lang/Class;
            areturn
        method public static copy (Ljava/lang/Object;)Ljava/lang/Object;
            aload 0; invokeinterface Sub clone ()Ljava/lang/Object;
            areturn
        method public static utility (Ljava/lang/Object;)I; aload 0; invokeinterface Top utility ()I; ireturn
        method public static inheritedUtility (Ljava/lang/Object;)I; invokestatic Sub utility ()I interface; ireturn
        method public static secret (Ljava/lang/Object;)I; aload 0; invokeinterface Sub secret ()I; ireturn
        """;

    public static void main(String[] args) throws Throwable {
        Assembler loader = new Assembler(CLASSES);
        Object full = loader.create("Full"), onlyTop = loader.create("OnlyTop");
        for (String name : new String[] {"Calls.declared", "Calls.inherited", "Calls.hash", "Calls.type", "Sub.viaSecret"}) {
            for (Object receiver : new Object[] {full, onlyTop, "text"}) {
                attempt(name + " " + receiver.getClass().getName(), () -> loader.call(name, receiver));
            }
        }
        for (String name : new String[] {"Hiding", "Static", "BelowAbstract"}) {
            failsByType(name + " declared", () -> loader.call("Calls.declared", (Object) loader.create(name)));
            failsByType(name + " inherited", () -> loader.call("Calls.inherited", (Object) loader.create(name)));
        }
        for (String name : new String[] {"copy", "utility", "inheritedUtility", "secret"}) {
            attempt(name, () -> loader.call("Calls." + name, full));
        }
        failsByType("abstract super", () -> {
            try {
                full.getClass().getMethod("abstractSuper").invoke(full);
            } catch (java.lang.reflect.InvocationTargetException wrapper) {
                throw wrapper.getCause();
            }
        });
    }
}

/* Expected output:
Calls.declared Full 5
Calls.declared OnlyTop java.lang.IncompatibleClassChangeError Class OnlyTop does not implement the requested interface Sub
Calls.declared java.lang.String java.lang.IncompatibleClassChangeError Class java.lang.String does not implement the requested interface Sub
Calls.inherited Full 1
Calls.inherited OnlyTop java.lang.IncompatibleClassChangeError Class OnlyTop does not implement the requested interface Sub
Calls.inherited java.lang.String java.lang.IncompatibleClassChangeError Class java.lang.String does not implement the requested interface Sub
Calls.hash Full 0
Calls.hash OnlyTop java.lang.IncompatibleClassChangeError Class OnlyTop does not implement the requested interface Sub
Calls.hash java.lang.String java.lang.IncompatibleClassChangeError Class java.lang.String does not implement the requested interface Sub
Calls.type Full Full
Calls.type OnlyTop java.lang.IncompatibleClassChangeError Class OnlyTop does not implement the requested interface Sub
Calls.type java.lang.String java.lang.IncompatibleClassChangeError Class java.lang.String does not implement the requested interface Sub
Sub.viaSecret Full 3
Sub.viaSecret OnlyTop java.lang.IncompatibleClassChangeError Class OnlyTop does not implement the requested interface Sub
Sub.viaSecret java.lang.String java.lang.IncompatibleClassChangeError Class java.lang.String does not implement the requested interface Sub
Hiding declared java.lang.IllegalAccessError
Hiding inherited did not throw
Static declared java.lang.AbstractMethodError
Static inherited did not throw
BelowAbstract declared java.lang.AbstractMethodError
BelowAbstract inherited java.lang.AbstractMethodError
copy java.lang.NoSuchMethodError 'java.lang.Object Sub.clone()'
utility java.lang.IncompatibleClassChangeError Expected instance not static method 'int Top.utility()'
inheritedUtility java.lang.NoSuchMethodError 'int Sub.utility()'
secret java.lang.IllegalAccessError class Calls tried to access private method 'int Sub.secret()' (Calls and Sub are in unnamed module of loader 'assembled' @)
abstract super java.lang.AbstractMethodError
*/
