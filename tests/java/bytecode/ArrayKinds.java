// Arrays of every element type start zeroed, extend their elements rightly, and leave their neighbours alone.
public class ArrayKinds extends Check {
    static void primitives(int length, long value) {
        boolean[] z = new boolean[length];
        byte[] b = new byte[length];
        char[] c = new char[length];
        short[] s = new short[length];
        int[] i = new int[length];
        long[] l = new long[length];
        float[] f = new float[length];
        double[] d = new double[length];
        z[1] = true;
        b[1] = (byte) value;
        c[1] = (char) value;
        s[1] = (short) value;
        i[1] = (int) value;
        l[1] = value;
        f[1] = value;
        d[1] = value;
        see(z, b, c[0] + c[2], c[1] + 0, s, i, l, f, d);
        see(b[1] + 0, s[1] + 0, (byte) (b[1] >>> 1), b.clone(), l.clone());
    }

    static int[][][] cube(int a, int b, int c) { return new int[a][b][c]; }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            primitives(3, 0x8000_0000_8000_8080L);
            int[][][] cube = cube(2, 1, 2);
            cube[1][0][1] = 5;
            see(cube, cube(2, 0, 5), new String[1][2][], new long[0][3].getClass());
        });
        attempt("negative", () -> cube(1, -2, 3));
        attempt("negative behind zero", () -> cube(0, 1, -3));
        fails("negative length", () -> primitives(Integer.MIN_VALUE, 0));
        fails("too short", () -> primitives(1, 0));
    }
}

/* Expected output:
[false, true, false] [0, -128, 0] 0 32896 [0, -32640, 0] [0, -2147450752, 0] [0, -9223372034707259264, 0] [0.0, -9.223372E18, 0.0] [0.0, -9.2233720347072594E18, 0.0]
-128 -32640 -64 [0, -128, 0] [0, -9223372034707259264, 0]
[[[0, 0]], [[0, 5]]] [[], []] [[null, null]] [[J
negative java.lang.NegativeArraySizeException -2
negative behind zero java.lang.NegativeArraySizeException -3
negative length java.lang.NegativeArraySizeException -2147483648
too short java.lang.ArrayIndexOutOfBoundsException Index 1 out of bounds for length 1
*/

/* Since JDK 21:
@@ 1 1
[false, true, false] [0, -128, 0] 0 32896 [0, -32640, 0] [0, -2147450752, 0] [0, -9223372034707259264, 0] [0.0, -9.223372E18, 0.0] [0.0, -9.223372034707259E18, 0.0]
*/
