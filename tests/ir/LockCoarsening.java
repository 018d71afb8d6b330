// A monitor that would be left and entered again at once is kept.
public class LockCoarsening extends Check {
    int count;

    synchronized void add(int x) { count += x; }

    static void testTwice(LockCoarsening counter, int x) {
        counter.add(x);
        counter.add(1);
    }

    public static void main(String[] args) throws Throwable {
        LockCoarsening counter = new LockCoarsening();
        warm(i -> testTwice(counter, i));
    }
}

/* Expected output:
LockCoarsening::testTwice
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Guard not v0 == null, else Check at LockCoarsening::testTwice@2
  MonitorEnter v0, else Contention at LockCoarsening::testTwice@2
  v2 = Load int +8 v0
  v3 = Add v1, v2
  Store int +8 v0, v3
  v4 = Load int +8 v0
  v5 = Add v4, 1
  Store int +8 v0, v5
  MonitorExit v0
  Return
*/
