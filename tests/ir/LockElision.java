// An object that does not escape is not locked. One that does is.
public class LockElision extends Check {
    static LockElision published;
    int count;

    synchronized int add(int x) { return count += x; }

    static int testLocal(int x) { return new LockElision().add(x); }

    static int testEscaping(int x) { return (published = new LockElision()).add(x); }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testLocal(i); testEscaping(i); });
    }
}

/* Expected output:
LockElision::testEscaping
b0:
  v0 = Parameter(0)
  v1 = New LockElision, else Allocation at LockElision::testEscaping@0
  Store object +112 LockElision.class, v1
  MonitorEnter v1, else Contention at LockElision::testEscaping@12
  v2 = Load int +8 v1
  v3 = Add v0, v2
  Store int +8 v1, v3
  MonitorExit v1
  Return v3

LockElision::testLocal
b0:
  v0 = Parameter(0)
  Return v0
*/
