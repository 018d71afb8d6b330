// A call site stays right as it goes from one receiver class to many, on several threads at once.
// @stress_gc 59
public class MegamorphicCalls extends Check {
    interface First { int first(); }
    interface Second { int second(int x); }
    abstract static class Base implements Second { abstract int virtual(); public int second(int x) { return x; } }
    static class A extends Base implements First { int virtual() { return 1; } public int first() { return 10; } }
    static class B extends Base implements Comparable<B>, First {
        int virtual() { return 2; } public int first() { return 20; } public int compareTo(B other) { return 0; }
    }
    static class C extends A { @Override public int second(int x) { return -x; } }
    static class D extends C { @Override int virtual() { return 4; } }
    static class E extends B { @Override public int first() { return 50; } @Override public int second(int x) { return x * x; } }
    static class F extends E { @Override int virtual() { return super.virtual() + 4; } }

    static int call(Base receiver, int x) { return receiver.virtual() + ((First) receiver).first() + ((Second) receiver).second(x); }

    static Base create(int kind) {
        return switch (kind) { case 0 -> new A(); case 1 -> new B(); case 2 -> new C(); case 3 -> new D(); case 4 -> new E(); default -> new F(); };
    }

    public static void main(String[] args) throws Throwable {
        long[] sums = new long[2];
        inParallel(2, thread -> {
            for (int kinds = 1; kinds <= 6; kinds++) {
                for (int i = 0; i < HOT; i++) sums[thread] = mix(sums[thread], call(create(i % kinds), i));
            }
        });
        see(sums);
        for (int kind = 0; kind < 6; kind++) see(create(kind).getClass(), call(create(kind), 7));
        failsByType("null", () -> call(null, 0));
    }
}

/* Expected output:
[-5807945815135148096, -5807945815135148096]
MegamorphicCalls$A 18
MegamorphicCalls$B 29
MegamorphicCalls$C 4
MegamorphicCalls$D 7
MegamorphicCalls$E 101
MegamorphicCalls$F 105
null java.lang.NullPointerException
*/
