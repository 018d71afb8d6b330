// Objects that compiled code never allocated come into being, with their identities and cycles, when they do escape.
// @stress_gc 701
public class EscapeAnalysis extends Check {
    static class Node {
        int number; long wide; double real; byte small; Node next; int[] array;
        Node(int number) { this.number = number; }
    }
    static Node published;

    static int rarelyEscapes(int seed, boolean escape) {
        Node a = new Node(seed), b = new Node(seed + 1);
        a.next = b;
        b.next = a;
        a.array = b.array = new int[] {seed, 2, 3};
        a.wide = (long) seed << 33;
        b.real = seed / 4.0;
        b.small = (byte) (seed + 200);
        if (escape) publish(a);
        b.array[1] += 10;
        return a.number + b.number + a.array[1];
    }

    static void publish(Node node) {
        published = node;
        node.next.number = 1000;
    }

    static int merged(boolean same) {
        Node a = new Node(1), b = same ? a : new Node(2);
        b.number += 10;
        return a.number * (a == b ? 1 : -1);
    }

    static int carried(int turns) {
        Node previous = new Node(0), current = new Node(1);
        for (int i = 0; i < turns; i++) {
            Node next = new Node(previous.number + current.number);
            previous = current;
            current = next;
        }
        return previous.number * 1000 + current.number;
    }

    static int inHandler(int divisor, int index) {
        Node node = new Node(1);
        int[] array = {5, 6};
        try {
            node.number = 2;
            node.number = array[index] / divisor;
        } catch (RuntimeException thrown) {
            node.number += 100;
        }
        return node.number;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { rarelyEscapes(i, false); merged(false); carried(1); inHandler(1, 0); });
        repeat(() -> {
            see(rarelyEscapes(7, false), rarelyEscapes(7, true));
            Node a = published, b = a.next;
            see(b.next == a, a.array == b.array, a.array, a.wide, b.real, b.small, a.small);
            see(merged(true), merged(false), carried(0), carried(10), inHandler(2, 1), inHandler(0, 1), inHandler(1, 2));
        });
    }
}

/* Expected output:
27 1019
true true [7, 12, 3] 60129542144 1.75 -49 0
11 -1 1 55089 3 102 102
*/
