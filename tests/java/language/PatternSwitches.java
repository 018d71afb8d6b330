// Switches over types, records, enum constants and guards, and an instance main method without parameters.
// @jdk 21..
// @options --enable-preview
// @stress_gc 101
public class PatternSwitches extends Check {
    sealed interface Term permits Literal, Sum, Sign {}
    record Literal(int value) implements Term {}
    record Sum(Term left, Term right) implements Term {}
    enum Sign implements Term { PLUS, MINUS }

    static int evaluate(Term term) {
        return switch (term) {
            case Sum(Literal(int a), Literal(int b)) when a == b -> 2 * a;
            case Sum(Term left, Term right) -> evaluate(left) + evaluate(right);
            case Literal literal -> literal.value();
            case Sign.PLUS -> 1;
            case Sign.MINUS -> -1;
        };
    }

    static String describe(Object object) {
        return switch (object) {
            case null -> "null";
            case String text when text.isEmpty() -> "empty";
            case CharSequence text -> "text";
            case int[] _ -> "array";
            default -> "other";
        };
    }

    void main() throws Throwable {
        Term term = new Sum(new Sum(new Literal(4), new Literal(4)), new Sum(Sign.MINUS, new Literal(10)));
        repeat(() -> {
            see(evaluate(term), evaluate(Sign.PLUS));
            see(describe(null), describe(""), describe(new StringBuilder()), describe(new int[0]), describe(1));
        });
        failsByType("null", () -> evaluate(null));
        see(Sum.class.accessFlags(), int[].class.accessFlags(), Term.class.accessFlags(), int.class.getModifiers());
    }
}

/* Expected output:
17 1
null empty text array other
null java.lang.NullPointerException
[STATIC, FINAL] [PUBLIC, FINAL, ABSTRACT] [STATIC, INTERFACE, ABSTRACT] 1041
*/
