// Instance, static and volatile fields of every type keep their values apart, across a hierarchy with gaps to fill.
public class FieldKinds extends Check {
    static class Small implements Cloneable {
        byte b;
        Object copy() throws CloneNotSupportedException { return clone(); }
    }
    static class Wide extends Small { long l; boolean z; Object o; }
    static class Mixed extends Wide { short s; double d; char c; float f; int i; }
    static class Shared { volatile byte b; volatile short s; volatile char c; volatile long l; volatile double d; volatile Object o; }

    static byte b; static short s; static char c; static int i; static long l; static float f; static double d;
    static volatile boolean z; static volatile Object o;

    static void show(Mixed m) { see(m.b, m.l, m.z, m.o, m.s, m.d, (int) m.c, m.f, m.i); }

    static void write(long value) throws Exception {
        Mixed m = new Mixed();
        Shared v = new Shared();
        show(m);
        m.i = i = (int) value;
        m.c = v.c = c = (char) value;
        m.s = v.s = s = (short) value;
        m.z = z = value < 0;
        m.b = v.b = b = (byte) value;
        m.l = v.l = l = value;
        m.f = f = value;
        m.d = v.d = d = value;
        m.o = v.o = o = Long.valueOf(value);
        Mixed copy = (Mixed) m.copy();
        m.b++;
        m.c++;
        m.l--;
        show(m);
        show(copy);
        see(v.b, v.s, (int) v.c, v.l, v.d, v.o);
        see(b, s, (int) c, i, l, f, d, z, o);
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> { write(-1); write(0x1234_5678_9abc_807fL); });
    }
}

/* Expected output:
0 0 false null 0 0.0 0 0.0 0
0 -2 true -1 -1 -1.0 0 -1.0 -1
-1 -1 true -1 -1 -1.0 65535 -1.0 -1
-1 -1 65535 -1 -1.0 -1
-1 -1 65535 -1 -1 -1.0 -1.0 true -1
0 0 false null 0 0.0 0 0.0 0
-128 1311768467463766142 false 1311768467463766143 -32641 1.31176846746376602E18 32896 1.3117685E18 -1698922369
127 1311768467463766143 false 1311768467463766143 -32641 1.31176846746376602E18 32895 1.3117685E18 -1698922369
127 -32641 32895 1311768467463766143 1.31176846746376602E18 1311768467463766143
127 -32641 32895 -1698922369 1311768467463766143 1.3117685E18 1.31176846746376602E18 false 1311768467463766143
*/

/* Since JDK 21:
@@ 7 4
-128 1311768467463766142 false 1311768467463766143 -32641 1.311768467463766E18 32896 1.3117685E18 -1698922369
127 1311768467463766143 false 1311768467463766143 -32641 1.311768467463766E18 32895 1.3117685E18 -1698922369
127 -32641 32895 1311768467463766143 1.311768467463766E18 1311768467463766143
127 -32641 32895 -1698922369 1311768467463766143 1.3117685E18 1.311768467463766E18 false 1311768467463766143
*/
