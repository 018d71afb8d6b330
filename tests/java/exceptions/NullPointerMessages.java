// A NullPointerException says what could not be done and what was null, from compiled code too.
// @stress_gc 701
public class NullPointerMessages extends Check {
    static class Node { Node next; int value; long[][] grid = new long[1][]; Node self() { return next; } }
    static Node root;

    static int field(Node node) { return node.next.next.value; }
    static void put(Node node) { node.self().value = 1; }
    static long element(Node node, int row) { return node.grid[row][0]; }
    static int call(Comparable<String> comparable) { return comparable.compareTo("a"); }
    static void lock(Object monitor) { synchronized (monitor) { root = null; } }
    static int either(boolean first, int[] a, int[] b) { return (first ? a : b).length; }

    public static void main(String[] args) throws Throwable {
        Node ring = new Node();
        ring.next = ring;
        ring.grid[0] = new long[1];
        warm(i -> { field(ring); put(ring); element(ring, 0); call("b"); lock(ring); });
        repeat(() -> {
            fails("getfield", () -> field(new Node()));
            fails("putfield", () -> put(new Node()));
            fails("laload", () -> element(new Node(), 0));
            fails("invokeinterface", () -> call(null));
            fails("monitorenter", () -> lock(null));
        });
        fails("static", () -> root.self());
        fails("two sources", () -> either(true, null, null));
        fails("bastore", () -> { byte[] bytes = null; bytes[0] = 1; });
        fails("aastore", () -> { Object[][] rows = new Object[2][]; rows[1][0] = ""; });
        fails("athrow", () -> { throw null; });
        fails("arguments", () -> ((String) null).regionMatches(true, 0, "", 0, 0));
        fails("explicit", () -> { throw new NullPointerException(); });
        fails("native", () -> String.class.isAssignableFrom(null));
    }
}

/* Expected output:
getfield java.lang.NullPointerException Cannot read field "next" because "node.next" is null
putfield java.lang.NullPointerException Cannot assign field "value" because the return value of "NullPointerMessages$Node.self()" is null
laload java.lang.NullPointerException Cannot load from long array because "node.grid[row]" is null
invokeinterface java.lang.NullPointerException Cannot invoke "java.lang.Comparable.compareTo(Object)" because "comparable" is null
monitorenter java.lang.NullPointerException Cannot enter synchronized block because "monitor" is null
static java.lang.NullPointerException Cannot invoke "NullPointerMessages$Node.self()" because "NullPointerMessages.root" is null
two sources java.lang.NullPointerException Cannot read the array length
bastore java.lang.NullPointerException Cannot store to byte/boolean array because "bytes" is null
aastore java.lang.NullPointerException Cannot store to object array because "rows[1]" is null
athrow java.lang.NullPointerException Cannot throw exception because "null" is null
arguments java.lang.NullPointerException Cannot invoke "String.regionMatches(boolean, int, String, int, int)" because "null" is null
explicit java.lang.NullPointerException null
native java.lang.NullPointerException null
*/
