// The incubating Vector API agrees with scalar code, at every shape.
// @options --add-modules=jdk.incubator.vector
// @stderr Using incubator modules
import java.util.Arrays;
import jdk.incubator.vector.*;

public class VectorApi extends Check {
    static int[] clampedProducts(VectorSpecies<Integer> species, int[] a, int[] b) {
        int[] result = new int[a.length];
        for (int i = 0; i < a.length; i += species.length()) {
            VectorMask<Integer> inside = species.indexInRange(i, a.length);
            IntVector product = IntVector.fromArray(species, a, i, inside).mul(IntVector.fromArray(species, b, i, inside));
            product.blend(100, product.compare(VectorOperators.GT, 100)).intoArray(result, i, inside);
        }
        return result;
    }

    static float dot(float[] a) {
        FloatVector sum = FloatVector.zero(FloatVector.SPECIES_128);
        for (int i = 0; i < a.length; i += 4) {
            FloatVector next = FloatVector.fromArray(FloatVector.SPECIES_128, a, i);
            sum = next.fma(next, sum);
        }
        return sum.reduceLanes(VectorOperators.ADD);
    }

    public static void main(String[] args) throws Throwable {
        int[] a = new int[19], b = new int[19], expected = new int[19];
        Arrays.setAll(a, i -> i - 3);
        Arrays.setAll(b, i -> 2 * i + 1);
        Arrays.setAll(expected, i -> Math.min(a[i] * b[i], 100));
        for (VectorShape shape : VectorShape.values()) {
            see(shape, Arrays.equals(expected, clampedProducts(VectorSpecies.of(int.class, shape), a, b)));
        }
        see(Arrays.equals(expected, clampedProducts(IntVector.SPECIES_PREFERRED, a, b)));

        ByteVector bytes = ByteVector.zero(ByteVector.SPECIES_128).addIndex(3).sub((byte) 20);
        see(bytes.rearrange(VectorShuffle.fromOp(ByteVector.SPECIES_128, i -> 15 - i)), bytes.lt((byte) 0).toLong());
        see(bytes.convertShape(VectorOperators.B2I, IntVector.SPECIES_256, 1), bytes.reinterpretAsLongs());
        see(IntVector.fromArray(IntVector.SPECIES_128, b, 1, new int[] {9, 0, 4, 4}, 0).lanewise(VectorOperators.ROR, 1));
        DoubleVector squares = DoubleVector.fromArray(DoubleVector.SPECIES_256, new double[] {1, 4, 9, 0.25}, 0);
        see(squares.sqrt(), squares.lanewise(VectorOperators.LOG).lanewise(VectorOperators.EXP).sub(squares).abs().lt(1e-12).allTrue());
        failsByType("past the end", () -> IntVector.fromArray(IntVector.SPECIES_128, a, 16));
        repeat(() -> see(dot(new float[] {1, 2, 3, 4, 5, 6, 7, 8.5f})));
    }
}

/* Expected output:
S_64_BIT true
S_128_BIT true
S_256_BIT true
S_512_BIT true
S_Max_BIT true
true
[25, 22, 19, 16, 13, 10, 7, 4, 1, -2, -5, -8, -11, -14, -17, -20] 127
[4, 7, 10, 13, 16, 19, 22, 25] [143829284819234796, 1807653260094998276]
[-2147483638, -2147483647, -2147483643, -2147483643]
[1.0, 2.0, 3.0, 0.5] true
past the end java.lang.IndexOutOfBoundsException
212.25
*/
