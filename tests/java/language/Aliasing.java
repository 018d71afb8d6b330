// A write through one reference is seen through every alias, even where the compiler has never seen them coincide.
public class Aliasing extends Check {
    static class Cell { int value; Cell next; }

    static int fields(Cell a, Cell b) {
        a.value = 1;
        b.value = 2;
        return a.value * 10 + b.value;
    }

    static int elements(int[] a, int i, int[] b, int j) {
        a[i] = 3;
        b[j] = 4;
        return a[i];
    }

    static void shift(int[] from, int[] to) {
        for (int i = 1; i < from.length; i++) to[i] = from[i - 1] + 1;
    }

    static int throughChain(Cell head, Cell other) {
        int before = head.next.value;
        other.value += 5;
        return head.next.value - before;
    }

    static Cell chain(Cell next) {
        Cell head = new Cell();
        head.next = next;
        return head;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> {
            fields(new Cell(), new Cell());
            elements(new int[2], 0, new int[2], 1);
            shift(new int[6], new int[6]);
            throughChain(chain(new Cell()), new Cell());
        });
        repeat(() -> {
            Cell cell = new Cell();
            see("fields", fields(cell, new Cell()), fields(cell, cell));
            int[] array = new int[6];
            see("elements", elements(array, 1, array, 2), elements(array, 1, array, 1));
            shift(array, array);
            see("overlap", array);
            see("chain", throughChain(chain(cell), new Cell()), throughChain(chain(cell), cell));
            int[][] rows = {new int[2], null};
            rows[1] = rows[0];
            int[][] shallow = rows.clone();
            int[] copy = rows[0].clone();
            rows[1][0] = 7;
            see("rows", shallow, copy);
        });
    }
}

/* Expected output:
fields 12 22
elements 3 4
overlap [0, 1, 2, 3, 4, 5]
chain 0 5
rows [[7, 0], [7, 0]] [0, 0]
*/
