// The bounds checks of a counted loop become guards before it, or none if the loop runs to the array's length.
public class Predication extends Check {
    static int testWhole(int[] array) {
        int sum = 0;
        for (int i = 0; i < array.length; i++) sum += array[i];
        return sum;
    }

    static int testOffset(int[] array, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += array[i + 1];
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testWhole(new int[8]); testOffset(new int[8], 7); });
    }
}

/* Expected output:
Predication::testOffset
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Guard not v0 == null, else Predicate at Predication::testOffset@4
  v2 = Length v0
  v3 = Convert(Long) v1
  v4 = Convert(Long) v2
  v5 = Add v4, -1
  Guard not v5 < v3, else Predicate at Predication::testOffset@4
  Jump b1
b1:
  v6 = Phi 0, v7
  v8 = Phi 0, v9
  If not v8 < v1: b2 else b3
b2:
  Return v6
b3:
  v9 = Add v8, 1
  v10 = Load int +20 v0, v8
  v7 = Add v6, v10
  Jump b1

Predication::testWhole
b0:
  v0 = Parameter(0)
  Guard not v0 == null, else Predicate at Predication::testWhole@4
  v1 = Length v0
  Jump b1
b1:
  v2 = Phi 0, v3
  v4 = Phi 0, v5
  If not v4 < v1: b2 else b3
b2:
  Return v2
b3:
  v6 = Load int +16 v0, v4
  v3 = Add v2, v6
  v5 = Add v4, 1
  Jump b1
*/
