// StackWalker and caller-sensitive methods see the same frames whether or not they were inlined.
import java.lang.StackWalker.Option;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.List;

public class StackWalking extends Check {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static class Inner {
        static Class<?> caller() { return WALKER.getCallerClass(); }
        static Class<?> self() { return MethodHandles.lookup().lookupClass(); }
        static Object top(int count) { return WALKER.walk(frames -> frames.limit(count).map(StackWalker.StackFrame::getMethodName).toList()); }
    }

    static class Middle {
        static Class<?> relay() { return Inner.caller(); }
        static Object relayTop() { return Inner.top(2); }
    }

    static long depth(int remaining) { return remaining == 0 ? WALKER.walk(frames -> frames.count()) : depth(remaining - 1); }
    public static Object reflected(StackWalker walker) { return walker.walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("invoke"))); }

    public static void main(String[] args) throws Throwable {
        repeat(() -> see(Inner.caller(), Middle.relay(), Inner.self()));
        see(Middle.relayTop(), "several batches", depth(300));
        StackWalker.StackFrame frame = WALKER.walk(frames -> frames.findFirst()).get();
        see(frame, frame.getDeclaringClass(), frame.getDescriptor(), frame.getByteCodeIndex() > 0);
        Method reflected = StackWalking.class.getMethod("reflected", StackWalker.class);
        see(List.of(reflected.invoke(null, WALKER), reflected.invoke(null, StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES))));
    }
}

/* Expected output:
StackWalking StackWalking$Middle StackWalking$Inner
[top, relayTop] several batches 302
StackWalking.main(StackWalking.java:27) StackWalking ([Ljava/lang/String;)V true
[false, true]
*/
