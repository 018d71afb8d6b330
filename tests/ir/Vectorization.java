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
  v2 = Convert(Long) v1
  v3 = Add v2, -1
  v4 = Add v2, -2
  Guard not v3 < v4, else Predicate at Vectorization::testCarried@2
  Jump b1
b1:
  v5 = Phi 1, v6
  If not v5 < v1: b2 else b3
b2:
  Return
b3:
  v7 = Add v5, -1
  v8 = Load int +16 v0, v7
  v9 = Add v8, 1
  Store int +16 v0, v5, v9
  v6 = Add v5, 1
  Jump b1

Vectorization::testScale
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Guard not v0 == null, else Predicate at Vectorization::testScale@2
  v2 = Length v0
  v3 = Sub v2, 0
  v4 = And v3, -16
  v5 = Add 0, v4
  v6 = Select 0 < v2 v5, 0
  Vector(0) 0, v6, v0, v1, v0
  Jump b1
b1:
  v7 = Phi v6, v8
  If not v7 < v2: b2 else b3
b2:
  Return
b3:
  v9 = Load int +16 v0, v7
  v10 = Mul v1, v9
  Store int +16 v0, v7, v10
  v8 = Add v7, 1
  Jump b1
*/
