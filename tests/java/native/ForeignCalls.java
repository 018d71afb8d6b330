// Downcalls and upcalls of java.lang.foreign: every class of argument and result, variable arguments, errno, new threads.
// @jdk 21..
// @options --enable-preview --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;

public class ForeignCalls extends Check {
    static { System.loadLibrary("ForeignCalls"); }

    static final Linker LINKER = Linker.nativeLinker();
    static final MemoryLayout I = JAVA_INT, J = JAVA_LONG, F = JAVA_FLOAT, D = JAVA_DOUBLE;
    static final MemoryLayout POINT = MemoryLayout.structLayout(I, I), MIXED = MemoryLayout.structLayout(D, J),
        PAIR = MemoryLayout.structLayout(J, J), QUAD = MemoryLayout.structLayout(F, F, F, F),
        LARGE = MemoryLayout.structLayout(J, J, J);
    /** Each structure that is returned overwrites the last. */
    static final SegmentAllocator RESULTS = SegmentAllocator.prefixAllocator(Arena.global().allocate(32, 8));
    static final MemorySegment STATE = Arena.global().allocate(Linker.Option.captureStateLayout());

    static MethodHandle link(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        MethodHandle handle = LINKER.downcallHandle(SymbolLookup.loaderLookup().find(name).orElseThrow(), descriptor, options);
        return descriptor.returnLayout().orElse(null) instanceof GroupLayout ? handle.bindTo(RESULTS) : handle;
    }

    /** C calls Java with fixed arguments, which passes them on to the C function of that name. */
    static MethodHandle roundTrip(String name, MemoryLayout outer, MemoryLayout result, MemoryLayout... arguments) {
        FunctionDescriptor descriptor = FunctionDescriptor.of(result, arguments);
        MemorySegment stub = LINKER.upcallStub(link(name, descriptor), descriptor, Arena.global());
        return link("via_" + name, FunctionDescriptor.of(outer, ADDRESS)).bindTo(stub);
    }

    static final MethodHandle NARROW = roundTrip("narrow", I, JAVA_BYTE, JAVA_BYTE, JAVA_SHORT),
        SCALE = roundTrip("scale", F, F, F, I, D),
        SPREAD = roundTrip("spread", D, D, J, I, J, I, J, I, J, I, J, I, D, F, D, F, D, F, D, F, D, F),
        MIRROR = roundTrip("mirror", POINT, POINT, POINT),
        HEAVIER = roundTrip("heavier", MIXED, MIXED, MIXED),
        ROTATE = roundTrip("rotate", QUAD, QUAD, QUAD),
        SHIFT = roundTrip("shift", LARGE, LARGE, LARGE, J),
        CROWDED = roundTrip("crowded", PAIR, PAIR, J, J, J, J, J, PAIR, J),
        AVERAGE = link("average", FunctionDescriptor.of(D, I, J, D, J, D, J, D), Linker.Option.firstVariadicArg(1)),
        FAIL = link("fail_with", FunctionDescriptor.of(I, I), Linker.Option.captureCallState("errno"));

    static final List<Thread> callers = new ArrayList<>();

    static void note() {
        callers.add(Thread.currentThread());
        System.gc();
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            see((int) NARROW.invokeExact(), (float) SCALE.invokeExact(), (double) SPREAD.invokeExact());
            see((double) AVERAGE.invokeExact(3, 1L, 0.5, 2L, 1.5, 3L, 2.25), (int) FAIL.invokeExact(STATE, 42), STATE.get(JAVA_INT, 0));
            MemorySegment mixed = (MemorySegment) HEAVIER.invokeExact();
            see(mixed.get(JAVA_DOUBLE, 0), mixed.get(JAVA_LONG, 8), ((MemorySegment) MIRROR.invokeExact()).toArray(JAVA_INT));
            see(((MemorySegment) ROTATE.invokeExact()).toArray(JAVA_FLOAT), ((MemorySegment) SHIFT.invokeExact()).toArray(JAVA_LONG),
                ((MemorySegment) CROWDED.invokeExact()).toArray(JAVA_LONG));
        });
        try (Arena arena = Arena.ofShared()) {
            MethodHandle note = MethodHandles.lookup().findStatic(ForeignCalls.class, "note", MethodType.methodType(void.class));
            link("on_new_thread", FunctionDescriptor.ofVoid(ADDRESS)).invokeExact(LINKER.upcallStub(note, FunctionDescriptor.ofVoid(), arena));
            see(callers.size(), callers.get(0) == callers.get(1), callers.get(0).isDaemon());
        }
    }
}

/* Expected output:
-127 4.75 2076650.5
4.0 -1 42
2.5 1099511627777 [-2, 1]
[2.0, 3.0, 4.0, 1.0] [12, 13, 11] [13, 57]
2 true true
*/
