import java.util.function.IntUnaryOperator;

/** Calls of every kind. */
final class Calls {
    /** Static calls that inlining cannot remove. */
    static final class Recursive extends Kernel {
        int depth = 22;

        static int fibonacci(int n) {
            return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
        }

        Recursive() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            return fibonacci(depth);
        }
    }

    /** Small virtual methods with one receiver class, which should inline away. */
    static final class Accessors extends Kernel {
        static class Account {
            private long balance;

            long balance() { return balance; }
            void setBalance(long balance) { this.balance = balance; }
            void deposit(int amount) { setBalance(balance() + amount); }
        }

        final Account[] accounts = new Account[256];
        final int[] amounts = randomInts(50_000, 10_000);

        Accessors() {
            super(Kind.PLAIN);
            for (int i = 0; i < accounts.length; i++) accounts[i] = new Account();
        }

        @Override long round() {
            for (Account account : accounts) account.setBalance(0);
            for (int amount : amounts) accounts[amount & 255].deposit(amount);
            long hash = 0;
            for (Account account : accounts) hash = hash * 31 + account.balance();
            return hash;
        }
    }

    /** A tree-walking evaluator: virtual calls with many receiver classes. */
    static final class Virtual extends Kernel {
        abstract static class Node {
            Node left, right;

            abstract int evaluate(int x);
        }

        final Node tree = grow(7);

        Node grow(int depth) {
            Node node = switch (depth == 0 ? random.nextInt(2) : 2 + random.nextInt(3)) {
                case 0 -> new Node() { int evaluate(int x) { return x; } };
                case 1 -> new Node() { int evaluate(int x) { return 7; } };
                case 2 -> new Node() { int evaluate(int x) { return left.evaluate(x) + right.evaluate(x); } };
                case 3 -> new Node() { int evaluate(int x) { return left.evaluate(x) * right.evaluate(x) + 1; } };
                default -> new Node() { int evaluate(int x) { return left.evaluate(x) ^ right.evaluate(x); } };
            };
            if (depth > 0) {
                node.left = grow(depth - 1);
                node.right = grow(depth - 1);
            }
            return node;
        }

        Virtual() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            long sum = 0;
            for (int x = 0; x < 200; x++) sum += tree.evaluate(x);
            return sum;
        }
    }

    /** Interface calls at one site with two receiver classes and at another with four. */
    static final class Interface extends Kernel {
        interface Shape { int area(); }
        record Square(int side) implements Shape { public int area() { return side * side; } }
        record Oblong(int width, int height) implements Shape { public int area() { return width * height; } }
        record Wedge(int base, int height) implements Shape { public int area() { return base * height / 2; } }
        record Disc(int radius) implements Shape { public int area() { return radius * radius * 355 / 113; } }

        final Shape[] two = shapes(2), four = shapes(4);

        Shape[] shapes(int classes) {
            Shape[] shapes = new Shape[240];
            for (int i = 0; i < shapes.length; i++) {
                int size = random.nextInt(100);
                Shape[] each = {new Square(size), new Oblong(size, i), new Wedge(size, i), new Disc(size)};
                shapes[i] = each[i % classes];
            }
            return shapes;
        }

        Interface() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            long sum = 0;
            for (int pass = 0; pass < 100; pass++) {
                for (Shape shape : two) sum += shape.area();
                for (Shape shape : four) sum += shape.area();
            }
            return sum;
        }
    }

    /** Lambdas that capture, composed through a default method. */
    static final class Lambda extends Kernel {
        final int[] values = randomInts(30_000, 1000);
        int offset = 17;

        Lambda() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            int captured = offset;
            IntUnaryOperator shift = x -> x + captured;
            IntUnaryOperator composed = shift.andThen(x -> x * 3).andThen(Integer::bitCount);
            long sum = 0;
            for (int value : values) sum += composed.applyAsInt(value);
            return sum;
        }
    }

    /** Tests and casts against classes and interfaces, and checked array stores. */
    static final class TypeChecks extends Kernel {
        final Object[] kinds = {"text", 7, 8L, new int[3], new StringBuilder("built"), new String[2], 2.5};
        final Object[] values = new Object[210], comparables = new Comparable<?>[210];

        TypeChecks() {
            super(Kind.PLAIN);
            for (int i = 0; i < values.length; i++) values[i] = kinds[i % kinds.length];
        }

        @Override long round() {
            long sum = 0;
            for (int pass = 0; pass < 40; pass++) {
                for (int i = 0; i < values.length; i++) {
                    Object value = values[i];
                    if (value instanceof Number number) {
                        sum += number.intValue();
                        comparables[i] = value;
                    } else if (value instanceof CharSequence text) sum += text.length();
                    else if (value instanceof Object[] array) sum += array.length;
                }
            }
            return sum;
        }
    }
}
