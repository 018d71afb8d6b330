// Method selection in hierarchies that only separate compilation can produce.
import java.util.function.IntSupplier;

public class DefaultConflicts extends Check {
    static final String TYPES = """
        class public interface One
        method public m ()I; iconst_1; ireturn
        class public interface Two
        method public m ()I; iconst_2; ireturn
        class public interface Refined implements One
        method public m ()I; iconst_3; ireturn
        class public interface Withdrawn implements One
        method public abstract m ()I
        class public interface Unrelated
        method public abstract m ()I
        class public Private
        method private m ()I; iconst_4; ireturn
        class public Packaged
        method m ()I; iconst_5; ireturn
        class public Grandparent
        method public m ()I; bipush 6; ireturn
        class public Parent extends Grandparent
        method public m ()I; bipush 7; ireturn
        """;

    static IntSupplier subject(String clauses, String call) throws Exception {
        return new Assembler(TYPES + "class public Subject " + clauses + ",java/util/function/IntSupplier\n"
                + "method public getAsInt ()I; aload 0; " + call + " m ()I; ireturn").create("Subject");
    }

    public static void main(String[] args) throws Throwable {
        IntSupplier specific = subject("implements One,Refined", "invokeinterface One");
        IntSupplier overAbstract = subject("implements Unrelated,Two", "invokeinterface Unrelated");
        IntSupplier pastPrivate = subject("extends Private implements One", "invokeinterface One");
        IntSupplier nearestSuper = subject("extends Parent implements One", "invokespecial Grandparent");
        IntSupplier conflict = subject("implements One,Two", "invokevirtual Subject");
        IntSupplier withdrawn = subject("implements One,Withdrawn", "invokeinterface One");
        repeat(() -> {
            see(specific.getAsInt(), overAbstract.getAsInt(), pastPrivate.getAsInt(), nearestSuper.getAsInt());
            failsByType("conflict", conflict::getAsInt);
            failsByType("withdrawn", withdrawn::getAsInt);
        });
        failsByType("not public", () -> subject("extends Packaged implements One", "invokeinterface One").getAsInt());
    }
}

/* Expected output:
3 2 1 7
conflict java.lang.IncompatibleClassChangeError
withdrawn java.lang.AbstractMethodError
not public java.lang.IllegalAccessError
*/
