// Instance methods go by the object's class; fields, static methods and overloads go by the declared type.
public class OverridingAndHiding extends Check {
    static class A {
        String field = "A.field";
        static String hidden() { return "A.hidden"; }
        String virtual() { return "A.virtual"; }
        private String secret() { return "A.secret"; }
        String reveal() { return secret(); }
        Object covariant() { return "A.covariant"; }
        String overload(Object o) { return "A(Object)"; }
    }

    static class B extends A {
        String field = "B.field";
        static String hidden() { return "B.hidden"; }
        @Override String virtual() { return "B.virtual"; }
        String secret() { return "B.secret"; }
        @Override String covariant() { return "B.covariant"; }
        String overload(String s) { return "B(String)"; }
        String parent() { return super.virtual(); }
    }

    static class C extends B {}

    static class D extends C {
        @Override String virtual() { return "D.virtual"; }
        String grandparent() { return super.virtual(); }
    }

    @SuppressWarnings("static-access")
    static void look(A a) {
        see(a.getClass(), a.field, a.hidden(), a.virtual(), a.reveal(), a.covariant(), a.overload("text"));
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> look(new A()));
        repeat(() -> {
            for (A a : new A[] {new B(), new C(), new D()}) look(a);
            D d = new D();
            see(d.field, ((A) d).field, D.hidden(), d.secret(), d.overload("text"), d.parent(), d.grandparent());
        });
    }
}

/* Expected output:
OverridingAndHiding$A A.field A.hidden A.virtual A.secret A.covariant A(Object)
OverridingAndHiding$B A.field A.hidden B.virtual A.secret B.covariant A(Object)
OverridingAndHiding$C A.field A.hidden B.virtual A.secret B.covariant A(Object)
OverridingAndHiding$D A.field A.hidden D.virtual A.secret B.covariant A(Object)
B.field A.field B.hidden B.secret B(String) A.virtual B.virtual
*/
