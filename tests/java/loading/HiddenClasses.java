// A hidden class has no findable name, may join a nest, and refers to itself and to its class data.
// @stress_gc 59
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.util.function.Supplier;

public class HiddenClasses extends Check {
    private static String secret() { return "secret "; }

    @SuppressWarnings("unchecked")
    static Supplier<Object> define(byte[] bytes, String data, ClassOption... options) throws Exception {
        Class<?> hidden = MethodHandles.lookup().defineHiddenClassWithClassData(bytes, data, true, options).lookupClass();
        return (Supplier<Object>) hidden.getConstructor().newInstance();
    }

    public static void main(String[] args) throws Throwable {
        byte[] bytes = new Assembler("""
            class public Ghost implements java/util/function/Supplier
            method private data ()Ljava/lang/String;
              ldc dynamic _ Ljava/lang/String; handle invokestatic java/lang/invoke/MethodHandles classData \
            (Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object;
              areturn
            method public get ()Ljava/lang/Object;
              invokestatic HiddenClasses secret ()Ljava/lang/String;
              aload 0; checkcast Ghost; invokevirtual Ghost data ()Ljava/lang/String;
              invokevirtual java/lang/String concat (Ljava/lang/String;)Ljava/lang/String;
              areturn
            """).bytes("Ghost");
        Supplier<Object> one = define(bytes, "one", ClassOption.NESTMATE), two = define(bytes, "two", ClassOption.NESTMATE, ClassOption.STRONG);
        repeat(() -> see(one.get(), two.get()));
        Class<?> type = one.getClass();
        see(type.isHidden(), type.getName().startsWith("Ghost/"), type.getCanonicalName(), type.getNestHost(), type == two.getClass());
        failsByType("by its name", () -> Class.forName(type.getName()));
        failsByType("by its file's name", () -> Class.forName("Ghost"));
        failsByType("outside the nest", () -> define(bytes, "three").get());
    }
}

/* Expected output:
secret one secret two
true true null HiddenClasses false
by its name java.lang.ClassNotFoundException
by its file's name java.lang.ClassNotFoundException
outside the nest java.lang.IllegalAccessError
*/
