// A branch that is hard to predict, and whose sides do little, becomes a conditional move.
// @lacks If
public class ConditionalMoves extends Check {
    static int testSteps(int x) { return x % 2 == 0 ? x >> 1 : 3 * x + 1; }

    static int testLarger(int x, int y) { return x > y ? x : y; }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testSteps(i); testLarger(i & 7, 3); });
    }
}

/* Expected output:
ConditionalMoves::testLarger
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  v2 = Max v1, v0
  Return v2

ConditionalMoves::testSteps
b0:
  v0 = Parameter(0)
  v1 = And v0, 1
  v2 = Mul v0, 3
  v3 = Add v2, 1
  v4 = Shr v0, 1
  v5 = Select not v1 == 0 v3, v4
  Return v5
*/
