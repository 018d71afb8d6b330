// A box whose number is all that is used is not made.
// @lacks java/lang New Load
public class BoxElimination extends Check {
    static Integer next(Integer number) { return number + 1; }

    static long testBoxes(int x) { Long wide = (long) next(next(x)); return wide; }

    public static void main(String[] args) throws Throwable {
        warm(i -> testBoxes(i));
    }
}

/* Expected output:
BoxElimination::testBoxes
b0:
  v0 = Parameter(0)
  v1 = Add v0, 2
  v2 = Convert(Long) v1
  Return v2
*/
