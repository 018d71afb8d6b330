import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;

/** The collections, and the boxing that they bring. */
final class Collections {
    /** Hash maps keyed by strings and by records. */
    static final class Hash extends Kernel {
        record Cell(int row, int column) {}

        final String[] words = randomWords(2000);

        Hash() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            Map<String, Integer> counts = new HashMap<>();
            Map<Cell, String> cells = new HashMap<>();
            for (int i = 0; i < words.length; i++) {
                counts.merge(words[i], 1, Integer::sum);
                cells.put(new Cell(i % 37, i % 23), words[i]);
            }
            long sum = cells.size();
            for (String word : cells.values()) sum += counts.get(word);
            return sum;
        }
    }

    /** A sorted map: insertion, search, removal and iteration. */
    static final class Tree extends Kernel {
        final int[] keys = randomInts(1500, 100_000);

        Tree() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            TreeMap<Integer, Integer> map = new TreeMap<>();
            for (int key : keys) map.put(key, key / 3);
            for (int i = 0; i < keys.length; i += 3) map.remove(map.floorKey(keys[i] + 50_000));
            long hash = 0;
            for (Map.Entry<Integer, Integer> entry : map.entrySet()) hash = hash * 31 + entry.getValue();
            return hash;
        }
    }

    /** A list sorted by a chain of comparators, a heap and a deque. */
    static final class Queues extends Kernel {
        final List<String> words = List.of(randomWords(600));

        Queues() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            List<String> sorted = new ArrayList<>(words);
            sorted.sort(Comparator.comparingInt(String::length).thenComparing(Comparator.reverseOrder()));
            PriorityQueue<String> heap = new PriorityQueue<>(sorted);
            ArrayDeque<String> deque = new ArrayDeque<>();
            while (!heap.isEmpty()) deque.addFirst(heap.poll());
            return sorted.hashCode() * 31L + deque.getFirst().hashCode();
        }
    }

    /** Boxed numbers in a list and in local variables. */
    static final class Boxing extends Kernel {
        final int[] values = randomInts(10_000, 1000);

        Boxing() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            List<Integer> list = new ArrayList<>();
            for (int value : values) list.add(value);
            Long sum = 0L;
            Double half = 0.0;
            for (Integer value : list) {
                sum += value;
                half += value / 2.0;
            }
            return sum + half.longValue();
        }
    }
}
