// A load is replaced by an earlier load or store, unless a store that may alias or a volatile read lies between.
public class LoadElimination extends Check {
    int a, b;
    volatile int flag;

    static int testForwarded(LoadElimination o, int x) { o.a = x; return o.a; }

    static int testOtherField(LoadElimination o, LoadElimination p) { int x = o.a; p.b = 1; return x + o.a; }

    static int testAliased(LoadElimination o, LoadElimination p) { int x = o.a; p.a = 1; return x + o.a; }

    static int testVolatile(LoadElimination o) { return o.a + o.flag + o.a; }

    public static void main(String[] args) throws Throwable {
        warm(i -> { var o = new LoadElimination(); testForwarded(o, i); testOtherField(o, o); testAliased(o, o); testVolatile(o); });
    }
}

/* Expected output:
LoadElimination::testAliased
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Guard not v0 == null, else Check at LoadElimination::testAliased@1
  v2 = Load int +8 v0
  Guard not v1 == null, else Check at LoadElimination::testAliased@1
  Store int +8 v1, 1
  v3 = Load int +8 v0
  v4 = Add v2, v3
  Return v4

LoadElimination::testForwarded
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Guard not v0 == null, else Check at LoadElimination::testForwarded@2
  Store int +8 v0, v1
  Return v1

LoadElimination::testOtherField
b0:
  v0 = Parameter(0)
  v1 = Parameter(1)
  Guard not v0 == null, else Check at LoadElimination::testOtherField@1
  v2 = Load int +8 v0
  Guard not v1 == null, else Check at LoadElimination::testOtherField@1
  Store int +12 v1, 1
  v3 = Add v2, v2
  Return v3

LoadElimination::testVolatile
b0:
  v0 = Parameter(0)
  Guard not v0 == null, else Check at LoadElimination::testVolatile@1
  v1 = Load int +8 v0
  v2 = Load Volatile int +16 v0
  v3 = Add v1, v2
  v4 = Load int +8 v0
  v5 = Add v3, v4
  Return v5
*/
