// Assertions follow the command line and the class loader, and arguments reach main unchanged.
// @options -ea -da:SilencedByOption -Dgreeting='two words'
// @arguments one '' 'a b' é€ -Xint
// @stress_gc 59
public class Assertions extends Check {
    static class Loud { static int half(int i) { assert i % 2 == 0 : "odd"; return i / 2; } }

    public static void main(String[] args) throws Throwable {
        see(args, System.getProperty("greeting"), String.class.desiredAssertionStatus());
        warm(i -> Loud.half(2 * i + SilencedByOption.half(0)));
        Assertions.class.getClassLoader().setClassAssertionStatus("SilencedByLoader", false);
        repeat(() -> {
            attempt("enabled", () -> Loud.half(3));
            see("disabled", SilencedByOption.half(3), SilencedByLoader.half(3));
        });
    }
}

// A nested class has the status of its outermost class, so these stand apart.
class SilencedByOption { static int half(int i) { assert i % 2 == 0; return i / 2; } }
class SilencedByLoader { static int half(int i) { assert i % 2 == 0; return i / 2; } }

/* Expected output:
[one, , a b, é€, -Xint] two words false
enabled java.lang.AssertionError odd
disabled 1 1
*/
