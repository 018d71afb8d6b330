// Static and instance initialisers run in textual order, superclass first, and cycles see default values.
// @stress_gc 59
public class InitializationOrder extends Check {
    static final StringBuilder log = new StringBuilder();
    static int note(String event) { log.append(event).append(' '); return 1; }
    static String drain() { String text = log.toString(); log.setLength(0); return text; }

    interface Plain { int X = note("Plain"); }
    interface Root { int X = note("Root"); default void root() {} }
    interface WithDefault extends Root { int X = note("WithDefault"); default void method() {} }

    static class Parent {
        static { note("Parent.static"); }
        int field = note("Parent.field");
        Parent() { note("Parent()"); overridden(); }
        void overridden() {}
    }

    static class Child extends Parent implements Plain, WithDefault {
        static int first = note("Child.first");
        static { note("Child.static"); }
        int field = note("Child.field");
        { note("Child.block"); }
        Child() { this(note("argument")); note("Child()"); }
        Child(int unused) { note("Child(int)"); }
        @Override void overridden() { note(field == 0 ? "field-unset" : "field-set"); }
    }

    static class Ping { static int value = Pong.value + 1; }
    static class Pong { static int value = Ping.value + 10; }

    static class Singleton {
        static final Singleton INSTANCE = new Singleton();
        static int size = 5;
        static final int CONSTANT = 6;
        final int seen = size + CONSTANT;
    }

    public static void main(String[] args) throws Throwable {
        new Child();
        see("first", drain());
        see("interface field", Plain.X, drain());
        see("cycle", Ping.value, Pong.value);
        see("singleton", Singleton.INSTANCE.seen, new Singleton().seen);
        repeat(() -> see("later", new Child().field, drain()));
    }
}

/* Expected output:
first Parent.static Root WithDefault Child.first Child.static argument Parent.field Parent() field-unset Child.field Child.block Child(int) Child()
interface field 1 Plain
cycle 11 10
singleton 6 11
later 1 argument Parent.field Parent() field-unset Child.field Child.block Child(int) Child()
*/
