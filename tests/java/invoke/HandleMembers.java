// What a direct method handle resolves to, for each way in which a member can be inherited or named wrongly.
// @options -esa
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;

public class HandleMembers extends Check {
    interface Named {
        int SHARED = Integer.parseInt("7");
        String name();
        default String greet() { return "hello " + name(); }
        static String create() { return "created"; }
        private String secret() { return "secret"; }
    }

    abstract static class Base implements Named {
        long count = 3;
        final String sealed() { return "sealed"; }
    }

    static final class Leaf extends Base {
        public String name() { return "leaf"; }
        @Override public String toString() { return "a leaf"; }
    }

    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    static final MethodType TEXT = methodType(String.class);

    static void call(Class<?> holder, String name) {
        attempt(holder.getSimpleName() + "." + name, () -> {
            MethodHandle handle = LOOKUP.findVirtual(holder, name, TEXT);
            return LOOKUP.revealDirect(handle) + " = " + handle.invoke(new Leaf());
        });
    }

    public static void main(String[] args) throws Throwable {
        for (Class<?> holder : new Class<?>[] {Named.class, Base.class, Leaf.class}) {
            for (String name : new String[] {"name", "greet", "sealed", "toString", "secret", "create"}) call(holder, name);
        }
        attempt("static", () -> LOOKUP.findStatic(Named.class, "create", TEXT).invoke());
        fails("instance method as static", () -> LOOKUP.findStatic(Leaf.class, "name", TEXT));
        attempt("inherited constant", () -> LOOKUP.findStaticGetter(Leaf.class, "SHARED", int.class).invoke());
        attempt("inherited field", () -> LOOKUP.revealDirect(LOOKUP.findSetter(Leaf.class, "count", long.class)));
        fails("instance field as static", () -> LOOKUP.findStaticGetter(Leaf.class, "count", long.class));
        fails("absent field", () -> LOOKUP.findGetter(Leaf.class, "count", int.class));
        fails("absent constructor", () -> LOOKUP.findConstructor(Leaf.class, methodType(void.class, int.class)));
        fails("abstract class", () -> LOOKUP.findConstructor(Base.class, methodType(void.class)).invoke());
        attempt("unreflected", () -> LOOKUP.unreflect(Named.class.getMethod("greet")).invoke(new Leaf()));
        try {
            MethodHandle.class.getMethod("invokeExact", Object[].class).invoke(MethodHandles.zero(int.class), (Object) null);
        } catch (java.lang.reflect.InvocationTargetException wrapper) {
            see(wrapper.getCause());
        }
    }
}

/* Expected output:
Named.name invokeInterface HandleMembers$Named.name:()String = leaf
Named.greet invokeInterface HandleMembers$Named.greet:()String = hello leaf
Named.sealed java.lang.NoSuchMethodException no such method: HandleMembers$Named.sealed()String/invokeInterface
Named.toString invokeVirtual java.lang.Object.toString:()String = a leaf
Named.secret invokeInterface HandleMembers$Named.secret:()String = secret
Named.create java.lang.IllegalAccessException no such method: HandleMembers$Named.create()String/invokeInterface
Base.name invokeVirtual HandleMembers$Base.name:()String = leaf
Base.greet invokeVirtual HandleMembers$Base.greet:()String = hello leaf
Base.sealed invokeVirtual HandleMembers$Base.sealed:()String = sealed
Base.toString invokeVirtual java.lang.Object.toString:()String = a leaf
Base.secret java.lang.NoSuchMethodException no such method: HandleMembers$Base.secret()String/invokeVirtual
Base.create java.lang.NoSuchMethodException no such method: HandleMembers$Base.create()String/invokeVirtual
Leaf.name invokeVirtual HandleMembers$Leaf.name:()String = leaf
Leaf.greet invokeVirtual HandleMembers$Leaf.greet:()String = hello leaf
Leaf.sealed invokeVirtual HandleMembers$Base.sealed:()String = sealed
Leaf.toString invokeVirtual HandleMembers$Leaf.toString:()String = a leaf
Leaf.secret java.lang.NoSuchMethodException no such method: HandleMembers$Leaf.secret()String/invokeVirtual
Leaf.create java.lang.NoSuchMethodException no such method: HandleMembers$Leaf.create()String/invokeVirtual
static created
instance method as static java.lang.IllegalAccessException no such method: HandleMembers$Leaf.name()String/invokeStatic
inherited constant 7
inherited field putField HandleMembers$Base.count:(long)void
instance field as static java.lang.IllegalAccessException expected a static field: HandleMembers$Base.count/long/getField, from class HandleMembers (unnamed module @)
absent field java.lang.NoSuchFieldException no such field: HandleMembers$Leaf.count/int/getField
absent constructor java.lang.NoSuchMethodException no such constructor: HandleMembers$Leaf.<init>(int)void/newInvokeSpecial
abstract class java.lang.InstantiationException HandleMembers$Base
unreflected hello leaf
java.lang.UnsupportedOperationException: MethodHandle.invokeExact cannot be invoked reflectively
*/
