// A finally block runs on every way out, may replace the outcome, and resources close in reverse order.
public class TryFinally extends Check {
    static final RuntimeException FIRST = new RuntimeException("first");
    static final Error SECOND = new Error("second");

    static int valueIsSaved() {
        int i = 1;
        try { return i; } finally { i = 2; }
    }

    @SuppressWarnings("finally")
    static int returnSwallows() {
        try { throw FIRST; } finally { return 3; }
    }

    @SuppressWarnings("finally")
    static int throwReplaces() {
        try { throw FIRST; } finally { throw SECOND; }
    }

    static String loops() {
        StringBuilder log = new StringBuilder();
        outer:
        for (int i = 0; ; i++) {
            try {
                try {
                    if (i == 0) continue;
                    if (i == 1) throw FIRST;
                    if (i == 3) break outer;
                    log.append('b');
                } finally {
                    log.append(i);
                }
            } catch (RuntimeException caught) {
                log.append('c');
            } finally {
                log.append('f');
            }
        }
        return log.toString();
    }

    record Resource(char name, StringBuilder log) implements AutoCloseable {
        public void close() {
            log.append(name);
            if (name == 'b') throw SECOND;
        }
    }

    static void resources() {
        StringBuilder log = new StringBuilder();
        try (Resource a = new Resource('a', log); Resource none = null; Resource b = new Resource('b', log)) {
            throw new IllegalStateException("body");
        } catch (IllegalArgumentException | IllegalStateException caught) {
            see("resources", log.toString(), caught.getMessage(), caught.getSuppressed());
        }
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            see(valueIsSaved(), returnSwallows(), loops());
            fails("replaced", TryFinally::throwReplaces);
            resources();
        });
    }
}

/* Expected output:
1 3 0f1cfb2f3f
replaced java.lang.Error second
resources ba body [java.lang.Error: second]
*/
