// A value is computed once, whatever the order of its operands, if the first place dominates the others.
public class ValueNumbering extends Check {
    static int testCommuted(int x, int y) { return (x * y + 1) / (y * x | 1); }

    static int testDominated(int x, int y) {
        int product = x * y;
        if ((x & 1) == 0) return x * y + 1;
        return product;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testCommuted(i, 3); testDominated(i, 3); });
    }
}

/* Expected output:
ValueNumbering::testCommuted
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  v2 = Mul v0, v1
  v3 = Add v2, 1
  v4 = Or v2, 1
  v5 = Div v3, v4
  Return v5

ValueNumbering::testDominated
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  v2 = Mul v0, v1
  v3 = And v0, 1
  If not v3 == 0: b1 else b2
b1:
  Return v2
b2:
  v4 = Add v2, 1
  Return v4
*/
