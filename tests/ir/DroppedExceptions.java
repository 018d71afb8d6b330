// A check that fails goes straight to a handler that drops the exception.
// @lacks Call New
public class DroppedExceptions extends Check {
    static int testDivide(int x, int y) {
        try {
            return x / y;
        } catch (ArithmeticException dropped) {
            return -1;
        }
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> testDivide(i, i & 3));
    }
}

/* Expected output:
DroppedExceptions::testDivide
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  If not v1 == 0: b1 else b2
b1:
  v2 = Div v0, v1
  Return v2
b2:
  Return -1
*/
