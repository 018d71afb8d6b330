// A critical downcall writes to an array on the heap, wherever the collector has moved it.
// @jdk 25
// @options --enable-native-access=ALL-UNNAMED
// @stress_gc 29
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;

public class CriticalCalls extends Check {
    static { System.loadLibrary("CriticalCalls"); }

    static final MethodHandle FILL = Linker.nativeLinker().downcallHandle(SymbolLookup.loaderLookup().findOrThrow("fill"),
        FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_INT), Linker.Option.critical(true));
    static final MemorySegment OUTSIDE = Arena.global().allocate(JAVA_INT, 2);

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            int[] values = new int[6];
            FILL.invokeExact(MemorySegment.ofArray(values).asSlice(8), 3, 7);
            FILL.invokeExact(OUTSIDE, 2, -1);
            see(values, OUTSIDE.toArray(JAVA_INT));
        });
    }
}

/* Expected output:
[0, 0, 7, 8, 9, 0] [-1, 0]
*/
