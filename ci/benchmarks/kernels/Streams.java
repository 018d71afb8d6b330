import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Stream pipelines. */
final class Streams {
    /** Filters, maps and reductions over ints. */
    static final class Primitive extends Kernel {
        final int[] values = randomInts(10_000, 1000);

        Primitive() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            long squares = Arrays.stream(values).filter(x -> x % 3 != 0).mapToLong(x -> (long) x * x).sum();
            return squares + IntStream.range(0, 100).flatMap(n -> IntStream.range(0, n)).map(i -> values[i]).sum();
        }
    }

    /** Grouping, sorting and joining objects. */
    static final class Collect extends Kernel {
        final List<String> words = List.of(randomWords(1500));

        Collect() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            var byLength = words.stream()
                .collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.counting()));
            String joined = words.stream().filter(word -> word.length() > 4).map(word -> word.substring(2))
                .distinct().sorted().limit(200).collect(Collectors.joining(","));
            return byLength.hashCode() * 31L + joined.hashCode();
        }
    }
}
