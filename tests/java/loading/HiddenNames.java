// Only `this_class` names a hidden class. In a descriptor, the name in its file means the ordinary class of that name.
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

public class HiddenNames extends Check {
    static class Namesake { long value = 1; }

    static Object run(String body) throws Throwable {
        String text = "class HiddenNames$Namesake\nmethod static run ()Ljava/lang/Object;\n" + body + "\nareturn\n"
                + "method static take (LHiddenNames$Namesake;)V; return";
        byte[] bytes = new Assembler(text).bytes("HiddenNames$Namesake");
        MethodHandles.Lookup hidden = MethodHandles.lookup().defineHiddenClass(bytes, true);
        return hidden.findStatic(hidden.lookupClass(), "run", MethodType.methodType(Object.class)).invoke();
    }

    public static void main(String[] args) throws Throwable {
        String create = "new HiddenNames$Namesake; dup; invokespecial HiddenNames$Namesake <init> ()V; ";
        see("new", run(create + "nop").getClass().isHidden());
        see("class constant", ((Class<?>) run("ldc type LHiddenNames$Namesake;")).isHidden());
        see("array constant", run("ldc type [LHiddenNames$Namesake;") == Namesake[].class);
        see("method type", ((MethodType) run("ldc type ()LHiddenNames$Namesake;")).returnType() == Namesake.class);
        failsByType("passed as its namesake", () -> run(create + "dup; invokestatic HiddenNames$Namesake take (LHiddenNames$Namesake;)V"));
    }
}

/* Expected output:
new true
class constant true
array constant true
method type true
passed as its namesake java.lang.VerifyError
*/
