// Downcalls and upcalls of JDK 17's CLinker: every class of argument and result, variable arguments, new threads.
// @jdk 17
// @options --add-modules=jdk.incubator.foreign --enable-native-access=ALL-UNNAMED
// @stderr Using incubator modules
import static jdk.incubator.foreign.CLinker.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import jdk.incubator.foreign.*;

public class IncubatingLinker extends Check {
    static { System.loadLibrary("IncubatingLinker"); }

    static final ResourceScope GLOBAL = ResourceScope.globalScope();
    static final MemoryLayout I = C_INT, J = C_LONG, F = C_FLOAT, D = C_DOUBLE;
    static final MemoryLayout POINT = MemoryLayout.structLayout(I, I), MIXED = MemoryLayout.structLayout(D, J),
        PAIR = MemoryLayout.structLayout(J, J), QUAD = MemoryLayout.structLayout(F, F, F, F),
        LARGE = MemoryLayout.structLayout(J, J, J);
    /** Each structure that is returned overwrites the last. */
    static final SegmentAllocator RESULTS = SegmentAllocator.ofSegment(MemorySegment.allocateNative(32, 8, GLOBAL));

    static Class<?> carrier(MemoryLayout layout) {
        return layout instanceof GroupLayout ? MemorySegment.class : switch ((TypeKind) layout.attribute(TypeKind.ATTR_NAME).get()) {
            case CHAR -> byte.class;
            case SHORT -> short.class;
            case INT -> int.class;
            case LONG, LONG_LONG -> long.class;
            case FLOAT -> float.class;
            case DOUBLE -> double.class;
            case POINTER -> MemoryAddress.class;
        };
    }

    static MethodHandle link(String name, FunctionDescriptor descriptor) {
        MethodType type = MethodType.methodType(descriptor.returnLayout().<Class<?>>map(IncubatingLinker::carrier).orElse(void.class),
            descriptor.argumentLayouts().stream().map(IncubatingLinker::carrier).toArray(Class<?>[]::new));
        MemoryAddress function = SymbolLookup.loaderLookup().lookup(name).or(() -> systemLookup().lookup(name)).orElseThrow();
        return getInstance().downcallHandle(function, RESULTS, type, descriptor);
    }

    /** C calls Java with fixed arguments, which passes them on to the C function of that name. */
    static MethodHandle roundTrip(String name, MemoryLayout outer, MemoryLayout result, MemoryLayout... arguments) {
        FunctionDescriptor descriptor = FunctionDescriptor.of(result, arguments);
        MemoryAddress stub = getInstance().upcallStub(link(name, descriptor), descriptor, GLOBAL);
        return link("via_" + name, FunctionDescriptor.of(outer, C_POINTER)).bindTo(stub);
    }

    static final MethodHandle NARROW = roundTrip("narrow", I, C_CHAR, C_CHAR, C_SHORT),
        SCALE = roundTrip("scale", F, F, F, I, D),
        SPREAD = roundTrip("spread", D, D, J, I, J, I, J, I, J, I, J, I, D, F, D, F, D, F, D, F, D, F),
        MIRROR = roundTrip("mirror", POINT, POINT, POINT),
        HEAVIER = roundTrip("heavier", MIXED, MIXED, MIXED),
        ROTATE = roundTrip("rotate", QUAD, QUAD, QUAD),
        SHIFT = roundTrip("shift", LARGE, LARGE, LARGE, J),
        CROWDED = roundTrip("crowded", PAIR, PAIR, J, J, J, J, J, PAIR, J),
        AVERAGE = link("average", FunctionDescriptor.of(D, I).withAppendedArgumentLayouts(
            Stream.of(J, D, J, D, J, D).map(CLinker::asVarArg).toArray(MemoryLayout[]::new))),
        TRIVIAL = link("narrow", FunctionDescriptor.of(C_CHAR, C_CHAR, C_SHORT).withAttribute(FunctionDescriptor.TRIVIAL_ATTRIBUTE_NAME, true));

    static final List<Thread> callers = new ArrayList<>();

    static void note() {
        callers.add(Thread.currentThread());
        System.gc();
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            see((int) NARROW.invokeExact(), (float) SCALE.invokeExact(), ((MemorySegment) MIRROR.invokeExact()).toIntArray());
            see((double) AVERAGE.invokeExact(3, 1L, 0.5, 2L, 1.5, 3L, 2.25), (byte) TRIVIAL.invokeExact((byte) 100, (short) 29));
        });
        // Java code moves the arguments of these, through a buffer.
        MemorySegment mixed = (MemorySegment) HEAVIER.invokeExact();
        see(MemoryAccess.getDouble(mixed), MemoryAccess.getLongAtOffset(mixed, 8), (double) SPREAD.invokeExact());
        see(((MemorySegment) ROTATE.invokeExact()).toFloatArray(), ((MemorySegment) SHIFT.invokeExact()).toLongArray(),
            ((MemorySegment) CROWDED.invokeExact()).toLongArray());

        try (ResourceScope scope = ResourceScope.newSharedScope()) {
            MemorySegment text = MemorySegment.allocateNative(40, scope);
            link("snprintf", FunctionDescriptor.of(I, C_POINTER, J, C_POINTER, asVarArg(I), asVarArg(D)))
                .invoke(text.address(), 40L, toCString("%d and %.2f", scope).address(), 7, 2.5);
            see(toJavaString(text));
            MethodHandle note = MethodHandles.lookup().findStatic(IncubatingLinker.class, "note", MethodType.methodType(void.class));
            link("on_new_thread", FunctionDescriptor.ofVoid(C_POINTER)).invokeExact(getInstance().upcallStub(note, FunctionDescriptor.ofVoid(), scope));
            see(callers.size(), callers.get(0) == callers.get(1), callers.get(0).isDaemon(), callers.get(0).getState());
        }
    }
}

/* Expected output:
-127 4.75 [-2, 1]
4.0 -127
2.5 1099511627777 2076650.5
[2.0, 3.0, 4.0, 1.0] [12, 13, 11] [13, 57]
7 and 2.50
2 false false TERMINATED
*/
