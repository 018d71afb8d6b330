// A class goes with its loader, and a hidden class with its mirror, but not while anything can still use it.
// @stress_gc 199
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

public class ClassUnloading extends Check {
    static final byte[] PLUGIN = new Assembler("""
        class public Plugin implements java/util/function/Consumer
        field static final self Ljava/lang/Object;
        method static <clinit> ()V
          new Plugin; dup; invokespecial Plugin <init> ()V; putstatic Plugin self Ljava/lang/Object;
          return
        method public accept (Ljava/lang/Object;)V
          getstatic Plugin self Ljava/lang/Object;
          invokevirtual java/lang/Object hashCode ()I; pop; return
        method public static fail ()Ljava/lang/Object;
          new java/lang/Error; dup; invokespecial java/lang/Error <init> ()V; areturn
        method public static block (Ljava/util/concurrent/Semaphore;)V
          aload 0; invokevirtual java/util/concurrent/Semaphore acquireUninterruptibly ()V; return
        """).bytes("Plugin");

    interface Holder { Object hold(Class<?> type) throws Throwable; }

    static class Definer extends ClassLoader {
        Class<?> foreign;

        Class<?> define() { return defineClass("Plugin", PLUGIN, 0, PLUGIN.length); }

        @Override
        protected Class<?> findClass(String name) {
            try { return foreign; } finally { foreign = null; }
        }
    }

    static Object held;

    /** A compilation that is under way may keep a class for a moment. */
    static boolean goes(Reference<?> reference) throws InterruptedException {
        for (int i = 0; i < 200 && !reference.refersTo(null); i++) {
            System.gc();
            Thread.sleep(i);
        }
        return reference.refersTo(null);
    }

    static boolean stays(Reference<?> reference) {
        System.gc();
        System.gc();
        return !reference.refersTo(null);
    }

    static Reference<?> hold(Query definition, Holder holder) throws Throwable {
        Class<?> type = (Class<?>) definition.get();
        held = holder.hold(type);
        return new WeakReference<>(type);
    }

    static void check(String label, Query definition, Holder holder, Action use) throws Throwable {
        Reference<?> type = hold(definition, holder);
        boolean stays = stays(type);
        use.run();
        held = null;
        see(label, "keeps it", stays, "and lets it go", goes(type));
    }

    static void check(String label, Holder holder) throws Throwable {
        check(label, () -> new Definer().define(), holder, () -> {});
    }

    static Object instance(Class<?> type) throws Exception {
        return type.getConstructor().newInstance();
    }

    @SuppressWarnings("unchecked")
    static Object runHot(Class<?> type) throws Exception {
        Object plugin = instance(type);
        for (int i = 0; i < 2 * HOT; i++) feed((Consumer<Object>) plugin);
        return null;
    }

    static void feed(Consumer<Object> plugin) {
        plugin.accept(plugin);
    }

    static Object startBlocked(Class<?> type, Semaphore gate) throws Exception {
        MethodHandle[] once = {MethodHandles.lookup().findStatic(type, "block", MethodType.methodType(void.class, Semaphore.class))};
        Thread thread = start("blocked", () -> { take(once).invokeExact(gate); });
        // A thread joins the queue before it parks.
        while (!gate.hasQueuedThreads() || thread.getState() == Thread.State.RUNNABLE) Thread.sleep(1);
        return thread;
    }

    static MethodHandle take(MethodHandle[] once) {
        try { return once[0]; } finally { once[0] = null; }
    }

    static Query hidden(ClassOption... options) {
        return () -> MethodHandles.lookup().defineHiddenClass(PLUGIN, true, options).lookupClass();
    }

    public static void main(String[] args) throws Throwable {
        var bean = ManagementFactory.getClassLoadingMXBean();
        long before = bean.getUnloadedClassCount();
        check("its mirror", type -> type);
        check("its loader", Class::getClassLoader);
        check("its module", Class::getModule);
        check("an instance", ClassUnloading::instance);
        check("an empty array", type -> Array.newInstance(type, 0, 0));
        check("a method handle", type -> MethodHandles.lookup().findStatic(type, "fail", MethodType.methodType(Object.class)));
        check("a loader that was given it", type -> {
            Definer other = new Definer();
            other.foreign = type;
            Class.forName("Plugin", false, other);
            return other;
        });
        check("a backtrace", () -> new Definer().define(), type -> type.getMethod("fail").invoke(null),
            () -> see(((Throwable) held).getStackTrace()[0]));
        Semaphore gate = new Semaphore(0);
        check("a frame", () -> new Definer().define(), type -> startBlocked(type, gate), () -> {
            see(((Thread) held).getState());
            gate.release();
            ((Thread) held).join();
        });
        check("an instance of a hidden class", hidden(ClassOption.NESTMATE), ClassUnloading::instance, () -> {});
        see("a strong hidden class stays", stays(hold(hidden(ClassOption.STRONG), type -> null)));
        for (int i = 0; i < 3; i++) see("hot code lets it go", goes(hold(() -> new Definer().define(), ClassUnloading::runHot)));
        see("counted", bean.getUnloadedClassCount() - before >= 13);
        see(bean.getLoadedClassCount() < bean.getTotalLoadedClassCount());
    }
}

/* Expected output:
its mirror keeps it true and lets it go true
its loader keeps it true and lets it go true
its module keeps it true and lets it go true
an instance keeps it true and lets it go true
an empty array keeps it true and lets it go true
a method handle keeps it true and lets it go true
a loader that was given it keeps it true and lets it go true
Plugin.fail(Unknown Source)
a backtrace keeps it true and lets it go true
WAITING
a frame keeps it true and lets it go true
an instance of a hidden class keeps it true and lets it go true
a strong hidden class stays true
hot code lets it go true
hot code lets it go true
hot code lets it go true
counted true
true
*/
