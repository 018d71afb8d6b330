// Checks go that an earlier check, a test or the range of a value has already decided.
// @lacks castable
public class CheckElimination extends Check {
    static final int[] TABLE = new int[16];

    static void testNullAndBounds(int[] array, int index) { array[index] += array[index]; }

    static int testCast(Object object) { return object instanceof int[] ? ((int[]) object).length : 0; }

    static int testMasked(int index) { return TABLE[index & 15]; }

    static int testDivisor(int x) { return 1000 / ((x & 7) + 1); }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testNullAndBounds(new int[4], i & 3); testCast(i % 2 == 0 ? new int[1] : "text"); testMasked(i); testDivisor(i); });
    }
}

/* Expected output:
CheckElimination::testCast
b0:
  v0 = Parameter(0)
  Guard not v0 == null, else Speculation at CheckElimination::testCast@1
  v1 = ClassOf v0
  If v1 == [I: b1 else b2
b1:
  v2 = Length v0
  Jump b3
b2:
  Jump b3
b3:
  v3 = Phi v2, 0
  Return v3

CheckElimination::testDivisor
b0:
  v0 = Parameter(0)
  v1 = And v0, 7
  v2 = Add v1, 1
  v3 = Div 1000, v2
  Return v3

CheckElimination::testMasked
b0:
  v0 = Parameter(0)
  v1 = And v0, 15
  v2 = Load int +16 <[I>, v1
  Return v2

CheckElimination::testNullAndBounds
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Guard not v0 == null, else Check at CheckElimination::testNullAndBounds@3
  v2 = Length v0
  Guard v1 below v2, else Check at CheckElimination::testNullAndBounds@3
  v3 = Load int +16 v0, v1
  v4 = Add v3, v3
  Store int +16 v0, v1, v4
  Return
*/
