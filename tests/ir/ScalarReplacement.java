// Objects and small arrays that do not escape become values: also nested ones, and those changed in a loop.
// @lacks New Load Store
public class ScalarReplacement extends Check {
    record Point(int x, int y) {}
    record Box(Point point) {}
    static class Sum { int value; }

    static int testObject(int x, int y) { Point point = new Point(x, y); return point.x() * point.y(); }

    static int testArray(int x, int y) { int[] pair = {x, y}; return pair[0] - pair[1] + pair.length; }

    static int testNested(int x) { return new Box(new Point(x, 1)).point().x(); }

    static int testInLoop(int count) {
        Sum sum = new Sum();
        for (int i = 0; i < count; i++) sum.value += i;
        return sum.value;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testObject(i, 2); testArray(i, 2); testNested(i); testInLoop(i & 7); });
    }
}

/* Expected output:
ScalarReplacement::testArray
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  v2 = Sub v0, v1
  v3 = Add v2, 2
  Return v3

ScalarReplacement::testInLoop
b0:
  v0 = Parameter(0)
  Jump b1
b1:
  v1 = Phi 0, v2
  v3 = Phi 0, v4
  If not v1 < v0: b2 else b3
b2:
  Return v3
b3:
  v4 = Add v1, v3
  v2 = Add v1, 1
  Jump b1

ScalarReplacement::testNested
b0:
  v0 = Parameter(0)
  Return v0

ScalarReplacement::testObject
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  v2 = Mul v0, v1
  Return v2
*/
