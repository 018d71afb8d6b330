// A class whose initialiser threw stays unusable, with its subclasses, even through code compiled meanwhile.
// @stress_gc 307
public class FailedInitialization extends Check {
    static int zero;
    static Throws escaped;

    static class Throws {
        static int counter;
        static int next() { return ++counter; }
        int viaInstance() { return next(); }
        static {
            escaped = new Throws();
            for (int i = 0; i < 30_000; i++) escaped.viaInstance();
            counter /= zero;
        }
    }

    static class Child extends Throws {}
    static class Fatal { static { if (zero == 0) throw new InternalError("as it is"); } }

    public static void main(String[] args) throws Throwable {
        try {
            Throws.next();
        } catch (ExceptionInInitializerError error) {
            see(error, error.getCause());
        }
        repeat(() -> {
            fails("call", () -> Throws.next());
            fails("field", () -> Throws.counter++);
            fails("escaped instance", () -> escaped.viaInstance());
        });
        fails("subclass", () -> new Child());
        fails("subclass again", () -> new Child());
        fails("error", () -> new Fatal());
        fails("reflection", () -> Class.forName("FailedInitialization$Fatal"));
    }
}

/* Expected output:
java.lang.ExceptionInInitializerError java.lang.ArithmeticException: / by zero
call java.lang.NoClassDefFoundError Could not initialize class FailedInitialization$Throws
field java.lang.NoClassDefFoundError Could not initialize class FailedInitialization$Throws
escaped instance java.lang.NoClassDefFoundError Could not initialize class FailedInitialization$Throws
subclass java.lang.NoClassDefFoundError Could not initialize class FailedInitialization$Throws
subclass again java.lang.NoClassDefFoundError Could not initialize class FailedInitialization$Child
error java.lang.InternalError as it is
reflection java.lang.NoClassDefFoundError Could not initialize class FailedInitialization$Fatal
*/
