// Only an active use initialises a class, however hot the code around that use already is.
// @stress_deopt 53
// @stress_gc 59
public class LazyInitialization extends Check {
    static int note(String name) { see("initialising", name); return 1; }

    static class Passive { static final int CONSTANT = 5; static int x = note("Passive"); }
    static class Base { static int inherited = note("Base"); }
    static class Derived extends Base { static int x = note("Derived"); }
    static class Read { static int x = note("Read"); }
    static class Written { static int x = note("Written"); }
    static class Called { static int x = note("Called"); static int empty() { return 0; } }
    static class Created { static int x = note("Created"); Created(int argument) {} }
    static class Named { static int x = note("Named"); }

    static Object passive(Object o) {
        return o instanceof Passive ? (Passive) o : new Object[] {new Passive[Passive.CONSTANT], Passive.class};
    }

    static int use(int which) {
        switch (which) {
            case 1: return Read.x;
            case 2: return Written.x = note("the value");
            case 3: return Called.empty();
            case 4: new Created(note("the argument")); return 0;
            case 5: return Derived.inherited;
            default: return passive(null).hashCode();
        }
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> use(0));
        for (int which = 1; which <= 5; which++) {
            see("use", which);
            use(which);
        }
        warm(i -> use(1 + 2 * (i % 3)));
        String name = "LazyInitialization$Named";
        see(Class.forName(name, false, Named.class.getClassLoader()).getDeclaredFields().length, Class.forName("[L" + name + ";"));
        Class.forName(name);
        fails("absent", () -> Class.forName("no.Such"));
        fails("slashes", () -> Class.forName("java/lang/String"));
    }
}

/* Expected output:
use 1
initialising Read
use 2
initialising the value
initialising Written
use 3
initialising Called
use 4
initialising Created
initialising the argument
use 5
initialising Base
1 [LLazyInitialization$Named;
initialising Named
absent java.lang.ClassNotFoundException no.Such
slashes java.lang.ClassNotFoundException java/lang/String
*/
