// Unused values go, also those that feed only themselves round a loop. A path never taken becomes a guard.
// @lacks Mul Call
public class DeadCode extends Check {
    static int testUnused(int x, int count) {
        int unused = x * x;
        for (int i = 0; i < count; i++) { unused *= x; x ^= i; }
        return x;
    }

    static int testNeverTaken(int x) {
        if (x < 0) System.out.println(x);
        return x;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testUnused(i, 5); testNeverTaken(i); });
    }
}

/* Expected output:
DeadCode::testNeverTaken
b0:
  v0 = Parameter(0)
  Guard not v0 < 0, else Unreached at DeadCode::testNeverTaken@1
  Return v0

DeadCode::testUnused
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Jump b1
b1:
  v2 = Phi v0, v3
  v4 = Phi 0, v5
  If not v4 < v1: b2 else b3
b2:
  Return v2
b3:
  v3 = Xor v2, v4
  v5 = Add v4, 1
  Jump b1
*/
