// The JDK-internal LiveStackFrame shows the locals, operands and monitors of frames of either tier.
// @options --add-opens java.base/java.lang=ALL-UNNAMED
// @stress_gc 59
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

public class LiveFrames extends Check {
    static final String LOCK = "lock";
    static StackWalker walker;
    static List<StackWalker.StackFrame> seen;

    static Object call(String type, String name, Object receiver) throws Exception {
        Method method = Class.forName(type).getDeclaredMethod(name);
        method.setAccessible(true);
        return method.invoke(receiver);
    }

    /** Only the low half of the slot of an int counts. */
    static List<Object> part(StackWalker.StackFrame frame, String getter, String kinds) throws Exception {
        Object[] slots = (Object[]) call("java.lang.LiveStackFrame", getter, frame);
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < kinds.length(); i++) {
            char kind = kinds.charAt(i);
            if (kind == 'L') values.add(slots[i]);
            if (kind == 'L' || kind == '-') continue;
            long bits = (Long) call("java.lang.LiveStackFrame$PrimitiveSlot", "longValue", slots[i]);
            values.add(kind == 'I' ? (Object) (int) bits : kind == 'J' ? (Object) bits : (Object) Double.longBitsToDouble(bits));
        }
        return values;
    }

    static int look(boolean really) {
        if (really) seen = walker.walk(frames -> frames.filter(frame -> frame.getMethodName().equals("subject")).toList());
        return 1;
    }

    static int add(String text, int first, int second) {
        return text.length() + first + second;
    }

    static synchronized double subject(int depth, long wide, String text, double real, boolean really) {
        synchronized (LOCK) {
            int sum = add(text, depth, depth == 0 ? look(really) : (int) subject(depth - 1, wide + 1, text, real * 2, really));
            return sum + depth + wide % 2 + text.length() + real / real;
        }
    }

    static void show(int depth) throws Exception {
        subject(depth, 1L << 40, "text", 0.5, true);
        for (StackWalker.StackFrame frame : List.of(seen.get(0), seen.get(depth))) {
            Object[] monitors = (Object[]) call("java.lang.LiveStackFrame", "getMonitors", frame);
            see(part(frame, "getLocals", "I-JL-D"), part(frame, "getStack", "LI"), monitors.length,
                List.of(monitors).containsAll(List.of(LOCK, LiveFrames.class)));
        }
    }

    public static void main(String[] args) throws Throwable {
        walker = (StackWalker) call("java.lang.LiveStackFrame", "getStackWalker", null);
        show(40);
        for (int i = 0; i < HOT; i++) subject(2, i, "warm", 1, i % 100 == 0);
        show(3);
    }
}

/* Expected output:
[0, 1099511627816, text, 5.49755813888E11] [text, 0] 2 true
[40, 1099511627776, text, 0.5] [text, 40] 2 true
[0, 1099511627779, text, 4.0] [text, 0] 2 true
[3, 1099511627776, text, 0.5] [text, 3] 2 true
*/
