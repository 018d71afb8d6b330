import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Calls to and from C, and a loop over a memory segment beside the same loop over an array. */
public final class Foreign {
    private static final int COUNT = 10_000;
    private static final long PHASE_NANOS = 700_000_000;
    private static final Linker LINKER = Linker.nativeLinker();
    private static final MethodHandle ABS = link("abs", FunctionDescriptor.of(JAVA_INT, JAVA_INT));
    private static final MethodHandle SORT = link("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));

    private static long sink;

    interface Round { long run() throws Throwable; }

    public static void main(String[] args) throws Throwable {
        int[] array = new java.util.Random(1).ints(COUNT).toArray();
        MemorySegment segment = Arena.ofConfined().allocateFrom(JAVA_INT, array);
        Round round = switch (args[0]) {
            case "array" -> () -> mix(array);
            case "segment" -> () -> mix(segment);
            case "downcall" -> Foreign::callDown;
            case "upcall" -> sorting(segment, array);
            default -> throw new IllegalArgumentException("expected array, segment, downcall or upcall");
        };
        meanNanos(round);
        System.out.println("@metric steady " + meanNanos(round) + " ns");
        System.out.println("done");
    }

    private static MethodHandle link(String name, FunctionDescriptor descriptor) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor);
    }

    private static long meanNanos(Round round) throws Throwable {
        long start = System.nanoTime(), rounds = 0;
        for (; System.nanoTime() - start < PHASE_NANOS; rounds++) sink += round.run();
        return (System.nanoTime() - start) / rounds;
    }

    private static long mix(int[] array) {
        long sum = 0;
        for (int i = 0; i < COUNT; i++) sum = sum * 3 + array[i];
        return sum;
    }

    private static long mix(MemorySegment segment) {
        long sum = 0;
        for (int i = 0; i < COUNT; i++) sum = sum * 3 + segment.getAtIndex(JAVA_INT, i);
        return sum;
    }

    private static long callDown() throws Throwable {
        long sum = 0;
        for (int i = 0; i < COUNT; i++) sum += (int) ABS.invokeExact(-i);
        return sum;
    }

    private static int compare(MemorySegment left, MemorySegment right) {
        return Integer.compare(left.get(JAVA_INT, 0), right.get(JAVA_INT, 0));
    }

    private static Round sorting(MemorySegment segment, int[] unsorted) throws ReflectiveOperationException {
        FunctionDescriptor descriptor = FunctionDescriptor.of(JAVA_INT, ADDRESS.withTargetLayout(JAVA_INT), ADDRESS.withTargetLayout(JAVA_INT));
        MethodHandle compare = MethodHandles.lookup().findStatic(Foreign.class, "compare", descriptor.toMethodType());
        MemorySegment comparator = LINKER.upcallStub(compare, descriptor, Arena.global());
        return () -> {
            MemorySegment.copy(unsorted, 0, segment, JAVA_INT, 0, 200);
            SORT.invokeExact(segment, 200L, 4L, comparator);
            return segment.get(JAVA_INT, 0);
        };
    }
}
