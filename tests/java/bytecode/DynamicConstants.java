// A dynamic constant or call site is resolved lazily and once, and a failure is remembered.
import java.lang.invoke.*;
import java.util.List;
import java.util.function.Supplier;

public class DynamicConstants extends Check {
    static int bootstraps;

    public static Object make(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) {
        bootstraps++;
        return switch (name) {
            case "failing" -> throw new IllegalStateException("no");
            case "nothing" -> null;
            case "first" -> arguments[0];
            default -> List.of(arguments);
        };
    }

    public static CallSite link(MethodHandles.Lookup lookup, String name, MethodType type, Object value) {
        bootstraps++;
        return new ConstantCallSite(MethodHandles.constant(Object.class, value));
    }

    static Supplier<Object> supplier(String code) throws Exception {
        String lookup = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
        return new Assembler("class public Holder implements java/util/function/Supplier\nmethod public get ()Ljava/lang/Object;\n"
                + code.replace("MAKE", "handle invokestatic DynamicConstants make " + lookup + "Ljava/lang/Class;[Ljava/lang/Object;)Ljava/lang/Object;")
                      .replace("LINK", "handle invokestatic DynamicConstants link " + lookup + "Ljava/lang/invoke/MethodType;Ljava/lang/Object;)Ljava/lang/invoke/CallSite;")
                      .replace("OBJECT", "Ljava/lang/Object;") + "\nareturn").create("Holder");
    }

    public static void main(String[] args) throws Throwable {
        String[] working = {
            "ldc dynamic list OBJECT MAKE int 1 long 2 float 3 double 4 string five type [I type (J)V handle getstatic java/lang/System out Ljava/io/PrintStream;",
            "ldc dynamic list OBJECT MAKE dynamic first I MAKE int 7",
            "ldc dynamic nothing OBJECT MAKE",
            "ldc dynamic first J MAKE long -5; invokestatic java/lang/Long valueOf (J)Ljava/lang/Long;",
            "ldc dynamic first D MAKE int 5; invokestatic java/lang/Double valueOf (D)Ljava/lang/Double;",
            "invokedynamic site ()OBJECT LINK dynamic first OBJECT MAKE string linked",
        };
        for (String code : working) {
            Supplier<Object> supplier = supplier(code);
            bootstraps = 0;
            repeat(() -> see(supplier.get(), bootstraps));
        }
        for (String code : new String[] {"ldc dynamic failing OBJECT MAKE", "ldc dynamic first [I MAKE string text", "invokedynamic site (I)OBJECT LINK int 1"}) {
            Supplier<Object> supplier = supplier("iconst_0; " + code);
            bootstraps = 0;
            failsByType("first", supplier::get);
            failsByType("again", supplier::get);
            see("bootstraps", bootstraps);
        }
    }
}

/* Expected output:
[1, 2, 3.0, 4.0, five, class [I, (long)void, MethodHandle()PrintStream] 1
[7] 2
null 1
-5 1
5.0 1
linked 2
first java.lang.BootstrapMethodError
again java.lang.BootstrapMethodError
bootstraps 1
first java.lang.BootstrapMethodError
again java.lang.BootstrapMethodError
bootstraps 1
first java.lang.BootstrapMethodError
again java.lang.BootstrapMethodError
bootstraps 1
*/
