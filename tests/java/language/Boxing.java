// Small boxes are shared and others are distinct objects, whatever the compiler removes.
public class Boxing extends Check {
    static boolean shared(int value) { Integer a = value, b = value; return a == b; }
    static boolean shared(long value) { Long a = value, b = value; return a == b; }
    static boolean shared(char value) { Character a = value, b = value; return a == b; }
    static int unbox(Integer boxed) { return boxed; }

    static Long sum(int count) {
        Long sum = 0L;
        for (Integer i = 0; i < count; i++) sum += i * 1000L;
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> shared(unbox(i & 63)));
        repeat(() -> {
            see("int", shared(-129), shared(-128), shared(127), shared(128));
            see("long and char", shared(127L), shared(128L), shared('\177'), shared('\200'));
            Double nan = Double.NaN, zero = 0.0;
            see("double", nan.equals(nan), nan.doubleValue() == nan, zero.equals(-0.0), zero == -0.0);
            Integer large = 1000, alias = large;
            see("identity", large == alias, large.equals(1000L), ++large == alias, alias, sum(5));
        });
        attempt("null", () -> unbox(null));
    }
}

/* Expected output:
int false true true false
long and char true false true false
double true false false true
identity true false false 1000 10000
null java.lang.NullPointerException Cannot invoke "java.lang.Integer.intValue()" because "boxed" is null
*/
