// Records get their methods through invokedynamic; enums and sealed types keep their closed sets.
import java.util.EnumSet;

public class RecordsAndEnums extends Check {
    sealed interface Shape permits Circle, Label {}
    record Circle(double radius, byte layer) implements Shape {
        Circle { if (radius < 0) throw new IllegalArgumentException("negative"); }
    }
    record Label(String text, long id) implements Shape {}

    enum Operation {
        ADD { int apply(int a, int b) { return a + b; } },
        MULTIPLY { int apply(int a, int b) { return a * b; } };
        abstract int apply(int a, int b);
    }

    static char symbol(Operation operation) {
        return switch (operation) { case ADD -> '+'; case MULTIPLY -> '*'; };
    }

    static Object content(Shape shape) {
        return shape instanceof Circle circle && circle.radius() > 0 ? circle.radius() : shape instanceof Label label ? label.text() : "dot";
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            Circle circle = new Circle(Double.NaN, (byte) -1);
            see(circle.equals(new Circle(Double.NaN, (byte) -1)), circle.hashCode(), new Label(null, 1L << 40).hashCode());
            see(content(new Circle(2, (byte) 0)), content(new Label("text", 0)), content(circle));
            for (Operation operation : Operation.values()) see(operation, symbol(operation), operation.apply(6, 7));
        });
        see(new Circle(1.5, (byte) 2), new Label(null, -1), Label.class.getRecordComponents(), Shape.class.getPermittedSubclasses());
        see(EnumSet.complementOf(EnumSet.of(Operation.ADD)), Operation.ADD.getClass().isEnum(), Operation.ADD.getDeclaringClass());
        fails("constructor", () -> new Circle(-1, (byte) 0));
        fails("valueOf", () -> Operation.valueOf("DIVIDE"));
    }
}

/* Expected output:
true 2131230719 256
2.0 text dot
ADD + 13
MULTIPLY * 42
Circle[radius=1.5, layer=2] Label[text=null, id=-1] [java.lang.String text, long id] [class RecordsAndEnums$Circle, class RecordsAndEnums$Label]
[MULTIPLY] false RecordsAndEnums$Operation
constructor java.lang.IllegalArgumentException negative
valueOf java.lang.IllegalArgumentException No enum constant RecordsAndEnums.Operation.DIVIDE
*/
