// A lambda is inlined behind one guard, or with none where it is made, and then it is not even allocated.
// @lacks Call New
import java.util.function.IntUnaryOperator;

public class LambdaInlining extends Check {
    static int testPassed(IntUnaryOperator operator, int x) { return operator.applyAsInt(x); }

    static int testCapturing(int x, int factor) {
        IntUnaryOperator scale = value -> value * factor;
        return scale.applyAsInt(x);
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testPassed(x -> x + 7, i); testCapturing(i, 3); });
    }
}

/* Expected output:
LambdaInlining::testCapturing
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  v2 = Mul v0, v1
  Return v2

LambdaInlining::testPassed
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Guard not v0 == null, else Check at LambdaInlining::testPassed@2
  v2 = ClassOf v0
  Guard v2 == LambdaInlining$$Lambda$, else Speculation at LambdaInlining::testPassed@2
  v3 = Add v1, 7
  Return v3
*/
