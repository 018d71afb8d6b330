// Arithmetic, loads and null checks that a loop does not affect move before it. A field that it writes stays.
public class LoopInvariants extends Check {
    int field;

    static int testHoisted(LoopInvariants object, int x, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += i ^ x * object.field;
        return sum;
    }

    static void testWritten(LoopInvariants from, LoopInvariants to, int count) {
        for (int i = 0; i < count; i++) to.field = from.field + i;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testHoisted(new LoopInvariants(), i, 8); testWritten(new LoopInvariants(), new LoopInvariants(), 8); });
    }
}

/* Expected output:
LoopInvariants::testHoisted
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  v2 = Parameter(2)
  Guard not v0 == null, else Predicate at LoopInvariants::testHoisted@5
  v3 = Load int +8 v0
  v4 = Mul v1, v3
  Jump b1
b1:
  v5 = Phi 0, v6
  v7 = Phi 0, v8
  If not v7 < v2: b2 else b3
b2:
  Return v5
b3:
  v9 = Xor v4, v7
  v6 = Add v5, v9
  v8 = Add v7, 1
  Jump b1

LoopInvariants::testWritten
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  v2 = Parameter(2)
  Guard not v0 == null, else Predicate at LoopInvariants::testWritten@2
  Guard not v1 == null, else Predicate at LoopInvariants::testWritten@2
  Jump b1
b1:
  v3 = Phi 0, v4
  If not v3 < v2: b2 else b3
b2:
  Return
b3:
  v5 = Load int +8 v0
  v6 = Add v3, v5
  Store int +8 v1, v6
  v4 = Add v3, 1
  Jump b1
*/
