// instanceof and checkcast over deep hierarchies, interfaces and arrays agree with reflection.
import java.io.Serializable;

public class TypeChecks extends Check {
    interface I {}
    interface J extends I {}
    static class C0 {}
    static class C1 extends C0 implements J {}
    static class C2 extends C1 {} static class C3 extends C2 {} static class C4 extends C3 {} static class C5 extends C4 {}
    static class C6 extends C5 {} static class C7 extends C6 {} static class C8 extends C7 {} static class C9 extends C8 {}
    static final class C10 extends C9 implements Serializable {}

    static final Class<?>[] TYPES = {C0.class, C9.class, C10.class, I.class, Serializable.class, Cloneable.class, Object[].class,
        I[].class, C0[][].class, Cloneable[].class, int[].class, byte[].class};

    static boolean[] test(Object o) {
        return new boolean[] {o instanceof C0, o instanceof C9, o instanceof C10, o instanceof I, o instanceof Serializable,
            o instanceof Cloneable, o instanceof Object[], o instanceof I[], o instanceof C0[][], o instanceof Cloneable[],
            o instanceof int[], o instanceof byte[]};
    }

    static Object cast(Object o) { return (C9) (I) o; }

    public static void main(String[] args) throws Throwable {
        warm(i -> test(cast(new C9())));
        Object[] objects = {null, new C0(), new C8(), new C10(), "s", new C1[0], new J[0], new C10[0][], new int[0], new int[0][], new boolean[0]};
        for (int round = 0; round < 1500; round++) {
            for (Object object : objects) {
                boolean[] results = test(object);
                char[] row = new char[results.length];
                for (int i = 0; i < row.length; i++) row[i] = results[i] != TYPES[i].isInstance(object) ? '?' : results[i] ? 'x' : '.';
                if (round == 1499 || new String(row).contains("?")) see(new String(row), object == null ? null : object.getClass());
            }
        }
        attempt("null", () -> cast(null));
        attempt("superclass", () -> cast(new C8()));
        attempt("library class", () -> cast("s"));
        attempt("array", () -> cast(new int[0][]));
    }
}

/* Expected output:
............ null
x........... TypeChecks$C0
x..x........ TypeChecks$C8
xxxxx....... TypeChecks$C10
....x....... java.lang.String
....xxxx.... [LTypeChecks$C1;
....xxxx.... [LTypeChecks$J;
....xxx.xx.. [[LTypeChecks$C10;
....xx....x. [I
....xxx..x.. [[I
....xx...... [Z
null null
superclass java.lang.ClassCastException class TypeChecks$C8 cannot be cast to class TypeChecks$C9 (TypeChecks$C8 and TypeChecks$C9 are in unnamed module of loader 'app')
library class java.lang.ClassCastException class java.lang.String cannot be cast to class TypeChecks$I (java.lang.String is in module java.base of loader 'bootstrap'; TypeChecks$I is in unnamed module of loader 'app')
array java.lang.ClassCastException class [[I cannot be cast to class TypeChecks$I ([[I is in module java.base of loader 'bootstrap'; TypeChecks$I is in unnamed module of loader 'app')
*/
