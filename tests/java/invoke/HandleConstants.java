// Method handle and method type constants fail as the instructions that they stand for would, and so do bootstraps.
public class HandleConstants extends Check {
    static final String TARGETS = """
        class Secret
        class public Target
        field private static hidden I
        field public static final fixed I
        field public plain I
        method private static concealed ()V; return
        method public instance ()V; return
        method public static returnsNull BOOTSTRAP
            aconst_null; areturn
        method public static returnsName BOOTSTRAP
            aload 1; areturn
        method public static divides BOOTSTRAP
            iconst_0; iconst_0; idiv; aconst_null; areturn
        """;
    static final String BOOTSTRAP = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/Object;";

    static void run(String instruction) throws Throwable {
        String user = "class public p/User\nmethod public static run ()Ljava/lang/Object;\n" + instruction + "\nareturn";
        Assembler loader = new Assembler((TARGETS + user).replace("BOOTSTRAP", BOOTSTRAP));
        see(instruction, "->", outcome(loader));
    }

    static String outcome(Assembler loader) throws Throwable {
        try {
            return String.valueOf(loader.call("p.User.run"));
        } catch (LinkageError error) {
            Object cause = error.getCause() == null ? "nothing" : error.getCause().getClass().getName();
            return (error + " from " + cause).replaceAll("@(0x)?[0-9a-f]+", "@");
        }
    }

    public static void main(String[] args) throws Throwable {
        for (String handle : new String[] {
            "getstatic Target hidden I", "putstatic Target fixed I", "getstatic Target plain I", "getfield Target absent I",
            "getfield Target plain I", "invokestatic Target concealed ()V", "invokestatic Target instance ()V",
            "invokevirtual Target absent ()V", "invokestatic Absent m ()V",
            "invokespecial Target instance ()V", "newinvokespecial Target <init> (I)V", "newinvokespecial Target <init> ()V",
            "invokevirtual java/lang/invoke/MethodHandle invokeExact (I)J", "invokevirtual [I clone ()Ljava/lang/Object;",
            "invokevirtual java/lang/invoke/VarHandle get (I)J"}) {
            run("ldc handle " + handle);
        }
        run("ldc type (LSecret;)V");
        run("ldc type ([LAbsent;)V");
        for (String bootstrap : new String[] {"returnsNull", "returnsName", "divides", "absent"}) {
            run("invokedynamic name ()Ljava/lang/Object; handle invokestatic Target " + bootstrap + " BOOTSTRAP");
            run("ldc dynamic name Ljava/lang/Integer; handle invokestatic Target " + bootstrap + " BOOTSTRAP");
        }
    }
}

/* Expected output:
ldc handle getstatic Target hidden I -> java.lang.IllegalAccessError: member is private: Target.hidden/int/getStatic, from class p.User (unnamed module @) from java.lang.IllegalAccessException
ldc handle putstatic Target fixed I -> java.lang.IllegalAccessError: unexpected set of a final field: Target.fixed/int/putStatic, from class p.User (unnamed module @) from java.lang.IllegalAccessException
ldc handle getstatic Target plain I -> java.lang.IllegalAccessError: expected a static field: Target.plain/int/getField, from class p.User (unnamed module @) from java.lang.IllegalAccessException
ldc handle getfield Target absent I -> java.lang.NoSuchFieldError: absent from nothing
ldc handle getfield Target plain I -> MethodHandle(Target)int
ldc handle invokestatic Target concealed ()V -> java.lang.IllegalAccessError: class p.User tried to access private method 'void Target.concealed()' (p.User and Target are in unnamed module of loader 'assembled' @) from nothing
ldc handle invokestatic Target instance ()V -> java.lang.IncompatibleClassChangeError: Expected static method 'void Target.instance()' from nothing
ldc handle invokevirtual Target absent ()V -> java.lang.NoSuchMethodError: 'void Target.absent()' from nothing
ldc handle invokestatic Absent m ()V -> java.lang.NoClassDefFoundError: Absent from java.lang.ClassNotFoundException
ldc handle invokespecial Target instance ()V -> java.lang.IllegalAccessError: caller class must be a subclass below the method: Target.instance()void/invokeSpecial, from class p.User (unnamed module @) from java.lang.IllegalAccessException
ldc handle newinvokespecial Target <init> (I)V -> java.lang.NoSuchMethodError: 'void Target.<init>(int)' from nothing
ldc handle newinvokespecial Target <init> ()V -> MethodHandle()Target
ldc handle invokevirtual java/lang/invoke/MethodHandle invokeExact (I)J -> MethodHandle(MethodHandle,int)long
ldc handle invokevirtual [I clone ()Ljava/lang/Object; -> MethodHandle(User)Object
ldc handle invokevirtual java/lang/invoke/VarHandle get (I)J -> MethodHandle(VarHandle,int)long
ldc type (LSecret;)V -> java.lang.IllegalAccessError: failed to access class Secret from class p.User (Secret and p.User are in unnamed module of loader 'assembled' @) from nothing
ldc type ([LAbsent;)V -> java.lang.NoClassDefFoundError: [LAbsent; from java.lang.ClassNotFoundException
invokedynamic name ()Ljava/lang/Object; handle invokestatic Target returnsNull BOOTSTRAP -> java.lang.BootstrapMethodError: CallSite bootstrap method initialization exception from java.lang.ClassCastException
ldc dynamic name Ljava/lang/Integer; handle invokestatic Target returnsNull BOOTSTRAP -> null
invokedynamic name ()Ljava/lang/Object; handle invokestatic Target returnsName BOOTSTRAP -> java.lang.BootstrapMethodError: bootstrap method initialization exception from java.lang.ClassCastException
ldc dynamic name Ljava/lang/Integer; handle invokestatic Target returnsName BOOTSTRAP -> java.lang.BootstrapMethodError: bootstrap method initialization exception from java.lang.ClassCastException
invokedynamic name ()Ljava/lang/Object; handle invokestatic Target divides BOOTSTRAP -> java.lang.BootstrapMethodError: bootstrap method initialization exception from java.lang.ArithmeticException
ldc dynamic name Ljava/lang/Integer; handle invokestatic Target divides BOOTSTRAP -> java.lang.BootstrapMethodError: bootstrap method initialization exception from java.lang.ArithmeticException
invokedynamic name ()Ljava/lang/Object; handle invokestatic Target absent BOOTSTRAP -> java.lang.NoSuchMethodError: 'java.lang.Object Target.absent(java.lang.invoke.MethodHandles$Lookup, java.lang.String, java.lang.Object)' from nothing
ldc dynamic name Ljava/lang/Integer; handle invokestatic Target absent BOOTSTRAP -> java.lang.NoSuchMethodError: 'java.lang.Object Target.absent(java.lang.invoke.MethodHandles$Lookup, java.lang.String, java.lang.Object)' from nothing
*/

/* Since JDK 21:
@@ 4 1
ldc handle getfield Target absent I -> java.lang.NoSuchFieldError: Class Target does not have member field 'int absent' from nothing
@@ 14 1
ldc handle invokevirtual [I clone ()Ljava/lang/Object; -> MethodHandle(int[])Object
*/
