// Constants, static finals and algebraic identities fold, and a constant condition takes its branch along.
// @lacks Load If Div
public class Folding extends Check {
    static final int SIX = Integer.parseInt("6");

    static int testConstants() { return SIX > 5 ? SIX * 7 + "four".length() : -1; }

    static int testIdentities(int x, int y) { return (x + 0) * 1 + (y - y) + (y & 0) + (x ^ x); }

    static int testReassociation(int x) { return x + 1 + 2 + SIX; }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testConstants(); testIdentities(i, 3); testReassociation(i); });
    }
}

/* Expected output:
Folding::testConstants
b0:
  Return 46

Folding::testIdentities
b0:
  v0 = Parameter(0)
  Return v0

Folding::testReassociation
b0:
  v0 = Parameter(0)
  v1 = Add v0, 9
  Return v1
*/
