// Usage: Mutants DIRECTORY SEED... | FIRST..END
// Loads, links and runs mutants of the classes in the directory, under -XX:BytecodeBudget. Prints a line for each, with
// the seed, the class and the fate, and then the peak of resident memory. After a crash the last line has no fate.
import java.io.*;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;

public class Mutants {
    private static final OutputStream REPORT = new FileOutputStream(FileDescriptor.out);
    private static final Map<String, Original> originals = new HashMap<>();
    private static final List<Original> corpus = new ArrayList<>();

    public static void main(String[] args) throws IOException {
        File[] files = new File(args[0]).listFiles();
        Arrays.sort(files);
        for (File file : files) {
            if (!file.getName().endsWith(".class")) continue;
            Original original = new Original(Files.readAllBytes(file.toPath()));
            originals.put(original.name, original);
            corpus.add(original);
        }
        wakeRepeatedly(Thread.currentThread());
        for (int i = 1; i < args.length; i++) {
            String[] bounds = args[i].split("\\.\\.");
            long first = Long.parseLong(bounds[0]), end = bounds.length > 1 ? Long.parseLong(bounds[1]) : first + 1;
            for (long seed = first; seed < end; seed++) examine(seed);
        }
        try (BufferedReader status = new BufferedReader(new FileReader("/proc/self/status"))) {
            for (String line; (line = status.readLine()) != null; ) {
                if (line.startsWith("VmHWM:")) REPORT.write(line.getBytes());
            }
        }
    }

    /** No loader can hide Object.wait. */
    private static void wakeRepeatedly(Thread runner) {
        new Timer(true).schedule(new TimerTask() {
            @Override
            public void run() {
                if (runner.getState() != Thread.State.RUNNABLE) runner.interrupt();
            }
        }, 5, 5);
    }

    private static void examine(long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        Original original = corpus.get(random.nextInt(corpus.size()));
        REPORT.write((seed + " " + original.name + " ").getBytes());
        REPORT.write((fate(original.name, original.mutate(random), random) + "\n").getBytes());
    }

    /** Anything but a LinkageError from loading and linking ends the process. */
    private static String fate(String name, Original.Mutant mutant, SplittableRandom random) {
        Sandbox sandbox = new Sandbox(originals);
        Class<?> type;
        Executable[] candidates;
        try {
            type = sandbox.define(name, mutant.bytes());
            // Either links the class.
            candidates = mutant.target().equals("<init>") ? type.getDeclaredConstructors() : type.getDeclaredMethods();
        } catch (LinkageError error) {
            return "refused " + error.getClass().getName();
        }
        if (!mutant.isInMethod()) reflectOn(type, candidates);
        String ending = run(type, candidates, mutant.target(), random);
        return sandbox.hasBudgetLeft() ? ending : "stopped -";
    }

    private static String run(Class<?> type, Executable[] candidates, String target, SplittableRandom random) {
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
            for (Executable candidate : candidates) {
                if (candidate instanceof Constructor || candidate.getName().equals(target)) {
                    Object result = call(candidate, random, 2);
                    return "returned " + (result instanceof Number && result.getClass().getClassLoader() == null ? result : "-");
                }
            }
            return "returned -";
        } catch (Throwable thrown) {
            return describe(thrown instanceof InvocationTargetException ? thrown.getCause() : thrown);
        }
    }

    private static String describe(Throwable thrown) {
        // A mutant's own exception class could do anything when asked.
        if (thrown.getClass().getClassLoader() == null) {
            thrown.getStackTrace();
            thrown.getMessage();
        }
        return "threw " + thrown.getClass().getName();
    }

    /** Has the VM decode the attributes that running a class does not need. */
    private static void reflectOn(Class<?> type, Executable[] members) {
        Check.fails("", type::getAnnotations);
        Check.fails("", type::getDeclaredClasses);
        Check.fails("", type::getDeclaredFields);
        Check.fails("", type::getEnclosingMethod);
        Check.fails("", type::getNestMembers);
        Check.fails("", type::getPermittedSubclasses);
        Check.fails("", type::getRecordComponents);
        Check.fails("", type::getSimpleName);
        Check.fails("", type::getTypeParameters);
        for (Executable member : members) {
            Check.fails("", member::getAnnotations);
            Check.fails("", member::getParameters);
        }
    }

    private static Object call(Executable member, SplittableRandom random, int depth) throws ReflectiveOperationException {
        Class<?>[] types = member.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) arguments[i] = sample(types[i], random, depth);
        member.setAccessible(true);
        if (member instanceof Constructor<?> constructor) return constructor.newInstance(arguments);
        Object receiver = Modifier.isStatic(member.getModifiers()) ? null : sample(member.getDeclaringClass(), random, depth);
        return ((Method) member).invoke(receiver, arguments);
    }

    private static Object sample(Class<?> type, SplittableRandom random, int depth) throws ReflectiveOperationException {
        if (type == boolean.class) return random.nextBoolean();
        if (type == char.class) return (char) random.nextInt();
        // Reflection widens it to any other primitive type.
        if (type.isPrimitive()) return (byte) random.nextInt(-2, 12);
        if (type.isAssignableFrom(String.class)) return "text";
        if (type.isArray()) return Array.newInstance(type.getComponentType(), random.nextInt(12));
        if (depth == 0 || !(type.getClassLoader() instanceof Sandbox)) return null;
        Constructor<?>[] constructors = type.getDeclaredConstructors();
        return constructors.length == 0 ? null : call(constructors[0], random, depth - 1);
    }
}
