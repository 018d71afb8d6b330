// java.lang.reflect.Array widens what it reads and writes, and refuses the rest in HotSpot's words.
import java.lang.reflect.Array;

public class ReflectiveArrays extends Check {
    public static void main(String[] args) throws Throwable {
        Object[] arrays = {new boolean[] {true}, new byte[] {-2}, new char[] {65534}, new short[] {-3}, new int[] {16777217},
            new long[] {Long.MAX_VALUE}, new float[] {1.5f}, new double[] {2.5}, new String[] {"a"}, "no array"};
        for (Object array : arrays) {
            String name = array.getClass().getSimpleName();
            attempt(name + " get", () -> Array.get(array, 0).getClass());
            attempt(name + " getInt", () -> Array.getInt(array, 0));
            attempt(name + " getFloat", () -> Array.getFloat(array, 0));
            attempt(name + " setByte", () -> { Array.setByte(array, 0, (byte) -7); return array; });
            attempt(name + " set char", () -> { Array.set(array, 0, 'x'); return array; });
        }
        fails("null into int[]", () -> Array.set(new int[1], 0, null));
        fails("past the end", () -> Array.get(new int[1], 1));
        fails("negative index", () -> Array.setInt(new int[1], -1, 0));
        fails("negative length", () -> Array.newInstance(int.class, -1));
        fails("void", () -> Array.newInstance(void.class, 1));
        fails("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        fails("too many dimensions", () -> Array.newInstance(int[].class, new int[255]));
        fails("negative inner length", () -> Array.newInstance(int.class, 0, -2));
        see(Array.newInstance(long[].class, 2, 1));
    }
}

/* Expected output:
boolean[] get java.lang.Boolean
boolean[] getInt java.lang.IllegalArgumentException argument type mismatch
boolean[] getFloat java.lang.IllegalArgumentException argument type mismatch
boolean[] setByte java.lang.IllegalArgumentException argument type mismatch
boolean[] set char java.lang.IllegalArgumentException argument type mismatch
byte[] get java.lang.Byte
byte[] getInt -2
byte[] getFloat -2.0
byte[] setByte [-7]
byte[] set char java.lang.IllegalArgumentException argument type mismatch
char[] get java.lang.Character
char[] getInt 65534
char[] getFloat 65534.0
char[] setByte java.lang.IllegalArgumentException argument type mismatch
char[] set char [x]
short[] get java.lang.Short
short[] getInt -3
short[] getFloat -3.0
short[] setByte [-7]
short[] set char java.lang.IllegalArgumentException argument type mismatch
int[] get java.lang.Integer
int[] getInt 16777217
int[] getFloat 1.6777216E7
int[] setByte [-7]
int[] set char [120]
long[] get java.lang.Long
long[] getInt java.lang.IllegalArgumentException argument type mismatch
long[] getFloat 9.223372E18
long[] setByte [-7]
long[] set char [120]
float[] get java.lang.Float
float[] getInt java.lang.IllegalArgumentException argument type mismatch
float[] getFloat 1.5
float[] setByte [-7.0]
float[] set char [120.0]
double[] get java.lang.Double
double[] getInt java.lang.IllegalArgumentException argument type mismatch
double[] getFloat java.lang.IllegalArgumentException argument type mismatch
double[] setByte [-7.0]
double[] set char [120.0]
String[] get java.lang.String
String[] getInt java.lang.IllegalArgumentException Argument is not an array of primitive type
String[] getFloat java.lang.IllegalArgumentException Argument is not an array of primitive type
String[] setByte java.lang.IllegalArgumentException Argument is not an array of primitive type
String[] set char java.lang.IllegalArgumentException array element type mismatch
String get java.lang.IllegalArgumentException Argument is not an array
String getInt java.lang.IllegalArgumentException Argument is not an array
String getFloat java.lang.IllegalArgumentException Argument is not an array
String setByte java.lang.IllegalArgumentException Argument is not an array
String set char java.lang.IllegalArgumentException Argument is not an array
null into int[] java.lang.IllegalArgumentException null
past the end java.lang.ArrayIndexOutOfBoundsException null
negative index java.lang.ArrayIndexOutOfBoundsException null
negative length java.lang.NegativeArraySizeException -1
void java.lang.IllegalArgumentException null
no dimensions java.lang.IllegalArgumentException null
too many dimensions java.lang.IllegalArgumentException null
negative inner length java.lang.NegativeArraySizeException -2
[[null], [null]]
*/
