// Constant method handles and var handles leave only the operation that they stand for.
// @lacks Call New
import java.lang.invoke.*;

public class HandleInlining extends Check {
    static final MethodHandle SUBTRACT, FROM_TEN;
    static final VarHandle FIELD;
    int field;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            SUBTRACT = lookup.findStatic(HandleInlining.class, "subtract", MethodType.methodType(int.class, int.class, int.class));
            FROM_TEN = MethodHandles.insertArguments(SUBTRACT, 0, 10);
            FIELD = lookup.findVarHandle(HandleInlining.class, "field", int.class);
        } catch (ReflectiveOperationException exception) {
            throw new AssertionError(exception);
        }
    }

    static int subtract(int x, int y) { return x - y; }

    static int testDirect(int x) throws Throwable { return (int) SUBTRACT.invokeExact(100, x); }

    static int testBound(int x) throws Throwable { return (int) FROM_TEN.invokeExact(x); }

    static int testField(HandleInlining object) { return (int) FIELD.getAcquire(object); }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testDirect(i); testBound(i); testField(new HandleInlining()); });
    }
}

/* Expected output:
HandleInlining::testBound
b0:
  v0 = Parameter(0)
  v1 = Sub 10, v0
  Return v1

HandleInlining::testDirect
b0:
  v0 = Parameter(0)
  v1 = Sub 100, v0
  Return v1

HandleInlining::testField
b0:
  v0 = Parameter(0)
  Guard not v0 == null, else Unreached at java/util/Objects::requireNonNull@1
  v1 = Load Acquire int +8 v0
  Return v1
*/
