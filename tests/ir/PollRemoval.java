// A short counted loop needs no safepoint poll. A loop that may never end keeps one.
public class PollRemoval extends Check {
    static int testCounted(int x) {
        for (int i = 0; i < 20; i++) x = x * 31 + i;
        return x;
    }

    static int testUnbounded(int x) {
        while (x > 1) x = x * 5 % 7 >> 1;
        return x;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testCounted(i); testUnbounded(i % 20 + 1); });
    }
}

/* Expected output:
PollRemoval::testCounted
b0:
  v0 = Parameter(0)
  v1 = Vector(0) 20, v0, 0
  Jump b1
b1:
  v2 = Phi v1, v3
  v4 = Phi 20, v5
  If not v4 < 20: b2 else b3
b2:
  Return v2
b3:
  v6 = Mul v2, 31
  v3 = Add v4, v6
  v5 = Add v4, 1
  Jump b1

PollRemoval::testUnbounded
b0:
  v0 = Parameter(0)
  Jump b1
b1:
  v1 = Phi v0, v2
  Poll, else Poll at PollRemoval::testUnbounded@0
  If not 1 < v1: b2 else b3
b2:
  Return v1
b3:
  v3 = Mul v1, 5
  v4 = Rem v3, 7
  v2 = Shr v4, 1
  Jump b1
*/
