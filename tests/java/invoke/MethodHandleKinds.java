// Direct method handles of every kind, and the combinators, called as constants and as variables.
import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.List;

public class MethodHandleKinds extends Check {
    static class Base { long field = 5; int who() { return 1; } }
    static class Derived extends Base {
        static final Lookup OWN = lookup();
        @Override int who() { return 2; }
    }
    static class Late { static { see("Late is initialised"); } static void touch() {} }

    static int counter;
    static int divide(int a, int b) { return a / b; }
    static boolean isZero(int a) { return a == 0; }

    static final MethodHandle DIVIDE, VIRTUAL, SPECIAL, INTERFACE, CONSTRUCTOR, GETTER, SETTER, GUARDED, CAUGHT, LOOP;
    static {
        try {
            Lookup lookup = lookup();
            DIVIDE = lookup.findStatic(MethodHandleKinds.class, "divide", methodType(int.class, int.class, int.class));
            VIRTUAL = lookup.findVirtual(Base.class, "who", methodType(int.class));
            SPECIAL = Derived.OWN.findSpecial(Base.class, "who", methodType(int.class), Derived.class);
            INTERFACE = lookup.findVirtual(CharSequence.class, "length", methodType(int.class));
            CONSTRUCTOR = lookup.findConstructor(Derived.class, methodType(void.class));
            GETTER = lookup.findGetter(Base.class, "field", long.class);
            SETTER = lookup.findStaticSetter(MethodHandleKinds.class, "counter", int.class);
            MethodHandle fallback = constant(int.class, -1);
            GUARDED = guardWithTest(lookup.findStatic(MethodHandleKinds.class, "isZero", methodType(boolean.class, int.class)),
                    dropArguments(fallback, 0, int.class), insertArguments(DIVIDE, 0, 100));
            CAUGHT = catchException(DIVIDE, ArithmeticException.class, dropArguments(fallback, 0, ArithmeticException.class));
            LOOP = countedLoop(constant(int.class, 3), constant(int.class, 800), dropArguments(insertArguments(DIVIDE, 1, 2), 1, int.class));
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle swapped = permuteArguments(DIVIDE, DIVIDE.type(), 1, 0), spread = DIVIDE.asSpreader(int[].class, 2);
        repeat(() -> {
            Derived derived = (Derived) CONSTRUCTOR.invokeExact();
            SETTER.invokeExact((int) DIVIDE.invokeExact(7, 2));
            see(counter, (int) VIRTUAL.invokeExact((Base) derived), (int) SPECIAL.invokeExact(derived), INTERFACE.invoke("four"), GETTER.invoke(derived));
            see((int) GUARDED.invokeExact(0), (int) GUARDED.invokeExact(8), (int) CAUGHT.invokeExact(1, 0), (int) LOOP.invokeExact());
            see((int) swapped.invokeExact(2, 10), (double) spread.invoke(new int[] {9, 3}));
        });
        see(DIVIDE.invokeWithArguments(9, (byte) 2), lookup().revealDirect(VIRTUAL), lookup().revealDirect(GETTER));
        see(lookup().findStatic(Arrays.class, "asList", methodType(List.class, Object[].class)).invoke(1, "two", 3.0));
        MethodHandle touch = lookup().findStatic(Late.class, "touch", methodType(void.class));
        see("found");
        touch.invokeExact();
        failsByType("wrong type", () -> { long wrong = (long) DIVIDE.invokeExact(1, 1); });
        failsByType("null receiver", () -> VIRTUAL.invoke((Base) null));
        failsByType("absent", () -> lookup().findVirtual(Base.class, "absent", methodType(void.class)));
        failsByType("private", () -> lookup().findGetter(String.class, "hash", int.class));
    }
}

/* Expected output:
3 2 1 4 5
-1 12 -1 100
5 3.0
4 invokeVirtual MethodHandleKinds$Base.who:()int getField MethodHandleKinds$Base.field:()long
[1, two, 3.0]
found
Late is initialised
wrong type java.lang.invoke.WrongMethodTypeException
null receiver java.lang.NullPointerException
absent java.lang.NoSuchMethodException
private java.lang.IllegalAccessException
*/
