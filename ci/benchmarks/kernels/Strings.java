import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Building, searching and converting text. */
final class Strings {
    /** Concatenation and StringBuilder. */
    static final class Build extends Kernel {
        final String[] words = randomWords(2000);

        Build() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < words.length; i++) {
                String line = "item " + i + ": " + words[i] + '/' + i * 1_000_003L;
                text.append(line).append(i).append('\n');
            }
            return text.toString().hashCode();
        }
    }

    /** Searching and comparing, in Latin-1 and UTF-16 strings. */
    static final class Search extends Kernel {
        final String[] words = randomWords(300);
        final String narrow = String.join(" ", words), wide = String.join("\u2192", words);

        Search() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            long sum = 0;
            for (int i = 1; i < words.length; i++) {
                sum += narrow.indexOf(words[i]) + wide.indexOf(words[i].charAt(0)) + words[i].compareTo(words[i - 1]);
                if (wide.startsWith(words[i], i) || words[i].equals(words[i / 2])) sum++;
            }
            for (int i = 0; i < narrow.length(); i++) {
                if (narrow.charAt(i) == wide.charAt(i)) sum++;
            }
            return sum;
        }
    }

    /** Splitting, parsing, formatting and encoding. */
    static final class Convert extends Kernel {
        final String line = String.join(",", randomWords(150));

        Convert() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            long hash = 0;
            for (String field : line.split(",")) {
                int number = Integer.parseInt(field, 36);
                String text = String.format(Locale.ROOT, "%s \u00e9 %08x", field.toUpperCase(Locale.ROOT), number);
                hash = hash * 31 + new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).hashCode();
                hash += (long) Double.parseDouble(Double.toString(number % 4096 / 8.0));
            }
            return hash;
        }
    }

    /** Regular expressions with groups, classes and alternatives. */
    static final class Regex extends Kernel {
        final Pattern pattern = Pattern.compile("\\b([a-z]+)(\\d+)\\w*|(\\d{2,})[a-f]");
        final String text = String.join(" ", randomWords(600));

        Regex() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            long hash = 0;
            for (Matcher matcher = pattern.matcher(text); matcher.find(); ) {
                hash = hash * 31 + matcher.group().hashCode() + matcher.start(2);
            }
            return hash;
        }
    }
}
