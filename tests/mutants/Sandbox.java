// The loader of one mutant and of the sound classes that it uses. It hides what could do I/O, exit or start threads.
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;

class Sandbox extends ClassLoader {
    private static final Set<String> PACKAGES = Set.of("java.lang", "java.lang.annotation", "java.lang.invoke",
        "java.lang.reflect", "java.lang.runtime", "java.util", "java.util.concurrent.atomic", "java.util.function");
    private static final Set<String> HIDDEN = Set.of("java.lang.ClassLoader", "java.lang.Module", "java.lang.ModuleLayer",
        "java.lang.ProcessBuilder", "java.lang.ProcessHandle", "java.lang.Runtime", "java.lang.System", "java.lang.Thread",
        "java.lang.ThreadGroup", "java.util.Formatter", "java.util.ServiceLoader", "java.util.Timer");
    private static final Set<String> SHARED = Set.of("Check", "Check$Action", "Check$Query", "Check$Step",
        "java.io.IOException", "java.io.Serializable");

    private static final byte[] PROBE = resource("Probe.class");

    private final Map<String, Original> originals;

    Sandbox(Map<String, Original> originals) {
        this.originals = originals;
    }

    Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** The error that ends a mutant may be wrapped or swallowed on its way out, so this asks the VM. */
    boolean hasBudgetLeft() {
        try {
            Class.forName(define("Probe", PROBE).getName(), true, this);
            return true;
        } catch (InternalError | ClassNotFoundException spent) {
            return false;
        }
    }

    private static byte[] resource(String name) {
        try (InputStream stream = Sandbox.class.getResourceAsStream(name)) {
            return stream.readAllBytes();
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        String packageName = name.substring(0, Math.max(0, name.lastIndexOf('.')));
        if (SHARED.contains(name)) return Class.forName(name);
        if (PACKAGES.contains(packageName) && !HIDDEN.contains(name)) return Class.forName(name, false, null);
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) return loaded;
        if (!originals.containsKey(name)) throw new ClassNotFoundException(name);
        return define(name, originals.get(name).bytes);
    }
}
