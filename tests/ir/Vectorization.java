// An element-wise loop runs on vectors first. One that carries a value from turn to turn through memory does not.
public class Vectorization extends Check {
    static void testScale(int[] array, int factor) {
        for (int i = 0; i < array.length; i++) array[i] *= factor;
    }

    static void testCarried(int[] array) {
        for (int i = 1; i < array.length; i++) array[i] = array[i - 1] + 1;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testScale(new int[20], i); testCarried(new int[20]); });
    }
}

/* Expected output:
Vectorization::testCarried
b0:
  v0 = Parameter(0)
  Guard not v0 == null, else Predicate at Vectorization::testCarried@2
  v1 = Length v0
  Jump b1
b1:
  v2 = Phi 1, v3
  If not v2 < v1: b2 else b3
b2:
  Return
b3:
  v4 = Load int +12 v0, v2
  v5 = Add v4, 1
  Store int +16 v0, v2, v5
  v3 = Add v2, 1
  Jump b1

Vectorization::testScale
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Guard not v0 == null, else Predicate at Vectorization::testScale@2
  v2 = Length v0
  v3 = And v2, -4
  v4 = Select 0 < v2 v3, 0
  Vector(0) v4, v0, 0, v0, 0, v1
  Jump b1
b1:
  v5 = Phi v4, v6
  If not v5 < v2: b2 else b3
b2:
  Return
b3:
  v7 = Load int +16 v0, v5
  v8 = Mul v1, v7
  Store int +16 v0, v5, v8
  v6 = Add v5, 1
  Jump b1
*/
