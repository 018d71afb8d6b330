// Each loader has its own classes and statics, is asked for a name once and only when needed, and defines it once.
// @stress_gc 19
import java.util.*;
import java.util.function.IntSupplier;

public class NameSpaces extends Check {
    static final String TEXT = """
        class public Counter implements java/util/function/IntSupplier
        method public getAsInt ()I
          getstatic Store count I; iconst_1; iadd; dup; putstatic Store count I; ireturn
        method public static cast (Ljava/lang/Object;)V
          aload 0; checkcast Counter; pop; return
        method public static never ()V
          new Unneeded; pop; return
        class public Store
        field static count I
        class public java/lang/Intruder
        """;

    static class Recording extends Assembler {
        final List<String> asked = new ArrayList<>();
        Recording(String name) { super(name, ClassLoader.getSystemClassLoader(), TEXT); }
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("java")) asked.add(name);
            return super.loadClass(name, resolve);
        }
        Class<?> loaded(String name) { return findLoadedClass(name); }
    }

    public static void main(String[] args) throws Throwable {
        Recording one = new Recording("one"), two = new Recording("two");
        IntSupplier first = one.create("Counter"), second = two.create("Counter");
        see("before use", one.asked, one.loaded("Store"));
        warm(i -> (i % 3 == 0 ? first : second).getAsInt());
        see("after use", one.asked, first.getAsInt(), second.getAsInt(), first.getClass() == second.getClass());
        see("initiating loader", one.loaded("java.lang.Object"), Class.forName("[[LStore;", false, two).getClassLoader().getName());
        fails("cast", () -> one.call("Counter.cast", second));
        failsByType("twice", () -> one.define("Store", one.bytes("Store")));
        failsByType("wrong name", () -> one.define("Other", one.bytes("Store")));
        fails("prohibited", () -> one.loadClass("java.lang.Intruder"));
        fails("not visible from the parent", () -> Class.forName("Counter"));
        see(String.class.getClassLoader(), int[].class.getClassLoader(), java.sql.Date.class.getClassLoader().getName(),
                NameSpaces.class.getClassLoader().getName(), java.sql.Date.class.getModule(), first.getClass().getModule().isNamed());
    }
}

/* Expected output:
before use [Counter] null
after use [Counter, Store] 4001 8001 false
initiating loader java.lang.Object two
cast java.lang.ClassCastException class Counter cannot be cast to class Counter (Counter is in unnamed module of loader 'two' @; Counter is in unnamed module of loader 'one' @)
twice java.lang.LinkageError
wrong name java.lang.NoClassDefFoundError
prohibited java.lang.SecurityException Prohibited package name: java.lang
not visible from the parent java.lang.ClassNotFoundException Counter
null null platform app module java.sql false
*/
