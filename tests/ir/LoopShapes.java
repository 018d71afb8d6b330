// A loop of a few known turns becomes straight code, one with a fixed test gets two versions, and a long one is unrolled.
// @lacks New
public class LoopShapes extends Check {
    static int testFlattened(int x, int y) {
        int hash = 0;
        for (int value : new int[] {x, 7, y}) hash = hash * 31 + value;
        return hash;
    }

    static void testUnswitched(int[] array, boolean clears) {
        for (int i = 0; i < array.length; i += 8) {
            if (clears) array[i] = 0;
            else array[i]++;
        }
    }

    static int testUnrolled(int[] array) {
        for (int i = 0; i < array.length; i++) if (array[i] < 0) return i;
        return -1;
    }

    public static void main(String[] args) throws Throwable {
        int[] array = new int[128];
        warm(i -> { testFlattened(i, 2); testUnswitched(array, i % 2 == 0); testUnrolled(array); });
    }
}

/* Expected output:
LoopShapes::testFlattened
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  v2 = Mul v0, 31
  v3 = Add v2, 7
  v4 = Mul v3, 31
  v5 = Add v1, v4
  Return v5

LoopShapes::testUnrolled
b0:
  v0 = Parameter(0)
  Guard not v0 == null, else Predicate at LoopShapes::testUnrolled@2
  v1 = Length v0
  v2 = Add v1, -3
  Jump b1
b1:
  v3 = Phi 0, v4
  If v3 < v2: b2 else b3
b2:
  v5 = Load int +16 v0, v3
  Guard not v5 < 0, else Unreached at LoopShapes::testUnrolled@2
  v6 = Add v3, 1
  v7 = Load int +20 v0, v3
  Guard not v7 < 0, else Unreached at LoopShapes::testUnrolled@2
  v8 = Add v3, 2
  v9 = Load int +24 v0, v3
  Guard not v9 < 0, else Unreached at LoopShapes::testUnrolled@2
  v10 = Add v3, 3
  v11 = Load int +28 v0, v3
  Guard not v11 < 0, else Unreached at LoopShapes::testUnrolled@2
  v4 = Add v3, 4
  Jump b1
b3:
  Jump b4
b4:
  v12 = Phi v3, v13
  If not v12 < v1: b5 else b6
b5:
  Return -1
b6:
  v14 = Load int +16 v0, v12
  Guard not v14 < 0, else Unreached at LoopShapes::testUnrolled@2
  v13 = Add v12, 1
  Jump b4

LoopShapes::testUnswitched
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Guard not v0 == null, else Predicate at LoopShapes::testUnswitched@2
  v2 = Length v0
  Guard not 2147483640 < v2, else Predicate at LoopShapes::testUnswitched@2
  v3 = Min v2, 2147483640
  v4 = Convert(Long) v3
  v5 = Add v4, -1
  v6 = Shr v5, 3
  v7 = Shl v6, 3
  v8 = Convert(Long) v2
  v9 = Add v8, -1
  Guard not v9 < v7, else Predicate at LoopShapes::testUnswitched@2
  If v1 == 0: b1 else b2
b1:
  Jump b3
b2:
  Jump b4
b3:
  v10 = Phi 0, v11
  If not v10 < v3: b5 else b6
b5:
  Jump b7
b6:
  v12 = Load int +16 v0, v10
  v13 = Add v12, 1
  Store int +16 v0, v10, v13
  v11 = Add v10, 8
  Jump b3
b4:
  v14 = Phi 0, v15
  If not v14 < v3: b8 else b9
b8:
  Jump b7
b9:
  Store int +16 v0, v14, 0
  v15 = Add v14, 8
  Jump b4
b7:
  Return
*/
