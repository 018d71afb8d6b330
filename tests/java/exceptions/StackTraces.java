// Traces name each frame and line, leave out lambda and method-handle plumbing, and stop at the depth limit.
// @stress_gc 701
import java.lang.invoke.*;
import java.util.List;

public class StackTraces extends Check {
    static class Custom extends Exception {
        Custom() { this("custom"); }
        Custom(String message) { super(message); }
    }

    static class Holder {
        static final Throwable FROM_INITIALIZER = new Custom();
        final Throwable fromConstructor = new Custom();
    }

    static Throwable create() { return new Custom(); }
    static Throwable deep(int depth) { return depth == 0 ? new Throwable() : deep(depth - 1); }
    static Throwable refill(Throwable old) { return old.fillInStackTrace(); }

    public static void main(String[] args) throws Throwable {
        MethodHandle handle = MethodHandles.lookup().findStatic(StackTraces.class, "create", MethodType.methodType(Throwable.class));
        see("initialiser", frames(Holder.FROM_INITIALIZER.getStackTrace()));
        repeat(() -> {
            see("constructor", frames(new Holder().fromConstructor.getStackTrace()));
            see("handle", frames(((Throwable) handle.invokeExact()).getStackTrace()));
        });
        Query reference = StackTraces::create;
        see("method reference", frames(((Throwable) reference.get()).getStackTrace()));
        see("refilled", frames(refill(create()).getStackTrace()));
        see("limit", deep(1500).getStackTrace().length);
        see("current thread", Thread.currentThread().getStackTrace()[1]);
        try {
            List.of().iterator().next();
        } catch (RuntimeException thrown) {
            StackTraceElement top = thrown.getStackTrace()[0];
            see("library frame", top.getModuleName(), top.getClassLoaderName(), top.getFileName(), thrown.getStackTrace()[1].getClassLoaderName());
        }
        try {
            System.arraycopy(args, 0, null, 0, 0);
        } catch (NullPointerException thrown) {
            see("native frame", thrown.getStackTrace()[0]);
        }
        Throwable outer = new IllegalStateException("outer", deep(1));
        outer.addSuppressed(create());
        outer.printStackTrace(System.out);
    }
}

/* Expected output:
initialiser [<clinit>:13, main:23]
constructor [<init>:14, lambda$main$0:25]
handle [create:17, lambda$main$0:26]
method reference [create:17, main:29]
refilled [refill:19, main:30]
limit 1024
current thread StackTraces.main(StackTraces.java:32)
library frame java.base null ImmutableCollections.java app
native frame java.base/java.lang.System.arraycopy(Native Method)
java.lang.IllegalStateException: outer
	at StackTraces.main(StackTraces.java:44)
	Suppressed: StackTraces$Custom: custom
		at StackTraces.create(StackTraces.java:17)
		at StackTraces.main(StackTraces.java:45)
Caused by: java.lang.Throwable
	at StackTraces.deep(StackTraces.java:18)
	at StackTraces.deep(StackTraces.java:18)
	... 1 more
*/
