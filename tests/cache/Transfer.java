// Makes a method hot that calls a lambda. With an argument, it first disturbs every id, counter and address.
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;

public class Transfer {
    static int hot(IntUnaryOperator operator, int value) {
        return operator.applyAsInt(value) + new int[] {value, 1}[value & 1] + Scale.NAME.length();
    }

    public static void main(String[] args) {
        if (args.length > 0) Disturbance.run();
        IntUnaryOperator operator = Scale.by(3);
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += hot(operator, i);
        System.out.println("sum " + sum);
        // The code must also be able to leave for the interpreter.
        System.out.println("other " + hot(value -> -value, 5));
        System.err.println(operator.getClass().getName());
    }
}

class Scale {
    static final String NAME = String.valueOf(42);

    static IntUnaryOperator by(int factor) {
        return value -> value * factor ^ 12345;
    }
}

class Disturbance {
    static void run() {
        List<IntUnaryOperator> operators = new ArrayList<>(List.of(value -> value + 1, value -> value * 2, Math::abs));
        operators.stream().map(operator -> "is " + operator.applyAsInt(7)).collect(Collectors.joining());
        System.gc();
    }
}
