// An agent, and the programs that use it.
import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

public class Agent {
    static Instrumentation tools;

    public static void premain(String options, Instrumentation given) {
        tools = given;
        System.out.println("premain " + options);
    }

    public static void agentmain(String options, Instrumentation given) {
        tools = given;
        System.out.println("agentmain " + options);
    }

    static byte[] file(String folder) throws Exception {
        return Files.readAllBytes(Path.of(folder, "Subject.class"));
    }

    static byte[] replace(byte[] bytes, String old, String replacement) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(old, replacement).getBytes(StandardCharsets.ISO_8859_1);
    }

    static ClassFileTransformer transformer(String wanted, UnaryOperator<byte[]> change) {
        return new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return wanted.equals(name) ? change.apply(bytes) : null;
            }
        };
    }

    static void redefine(String folder) {
        try {
            tools.redefineClasses(new ClassDefinition(Subject.class, file(folder)));
        } catch (Exception failure) {
            throw new AssertionError(failure);
        }
    }
}

/** Retransforming starts from what the transformers that cannot retransform have made. */
class Transforms extends Agent {
    static String complaint() {
        try {
            return Optional.<String>empty().get();
        } catch (NoSuchElementException expected) {
            return expected.getMessage();
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] second = file("second");
        ClassFileTransformer shout = transformer("Subject", bytes -> replace(bytes, "\3ond", "\3OND"));
        tools.addTransformer(shout, true);
        tools.addTransformer(transformer("Subject", bytes -> second));
        System.out.println(new Subject().name());
        tools.removeTransformer(shout);
        tools.retransformClasses(Subject.class);
        System.out.println(new Subject().name());

        for (int i = 0; i < 5000; i++) complaint();
        ClassFileTransformer reword = transformer("java/util/Optional", bytes -> replace(bytes, "No value", "No thing"));
        tools.addTransformer(reword, true);
        tools.retransformClasses(Optional.class, Object.class);
        System.out.println(complaint());
        tools.removeTransformer(reword);
        tools.retransformClasses(Optional.class);
        System.out.println(complaint());

        Runnable lambda = () -> {};
        for (Class<?> each : List.of(String.class, int.class, int[].class, lambda.getClass())) {
            System.out.print(tools.isModifiableClass(each) + " ");
        }
        System.out.println(Arrays.asList(tools.getAllLoadedClasses()).containsAll(List.of(Subject.class, int[].class)));
        System.out.println(Arrays.asList(tools.getInitiatedClasses(Agent.class.getClassLoader())).contains(Subject.class));
        System.out.println(tools.getObjectSize(new byte[8000]) - tools.getObjectSize(new byte[0]));
    }
}

/** New calls get the new code by every route, and frames that have begun finish the old. */
class Redefines extends Agent {
    static int sum(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += Subject.value();
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        Subject subject = new Subject();
        Method name = Subject.class.getDeclaredMethod("name");
        MethodHandle value = MethodHandles.lookup().findStatic(Subject.class, "value", MethodType.methodType(int.class));
        Subject.calls = 7;
        System.out.println(Subject.around(() -> redefine("second"), true));
        System.out.println(Subject.around(null, true));
        for (String edition : List.of("agents", "second", "agents")) {
            for (int i = 0; i < 6000; i++) {
                sum(3);
                subject.name();
            }
            redefine(edition);
            System.out.println(sum(10) + " " + subject.name() + " " + name.invoke(subject) + " " + (int) value.invokeExact());
        }
        System.out.println(Subject.calls + " " + name.getAnnotation(Deprecated.class).since());

        int[] round = {0};
        Runnable action = () -> {
            if (round[0] < 12_000) return;
            redefine("second");
            System.gc();
        };
        for (String result = ""; result.isEmpty(); round[0]++) {
            result = Subject.around(action, round[0] == 12_000);
            if (!result.isEmpty()) System.out.println(result);
        }

        redefine("agents");
        CountDownLatch spinning = new CountDownLatch(100_000), redefined = new CountDownLatch(1);
        FutureTask<Long> spin = new FutureTask<>(() -> Subject.spin(() -> {
            spinning.countDown();
            return redefined.getCount() == 0 && ++round[0] > 100_000;
        }));
        new Thread(spin).start();
        spinning.await();
        redefine("second");
        redefined.countDown();
        System.out.println(spin.get() + " " + Subject.spin(null));
    }
}

/** A file that changes more than code is refused, and then nothing changes. */
class Refuses extends Agent {
    public static void main(String[] args) throws Exception {
        byte[] second = file("second");
        List<byte[]> unfit = List.of(
            Arrays.copyOf(second, 100),
            replace(second, "\276\0\0\0" + (char) second[7], "\276\0\0\0\177"),
            replace(second, "Subject", "Another"),
            replace(second, "calls", "walls"),
            replace(second, "\4spin", "\4spun"),
            replace(second, "\260\0\0", "\254\0\0"));
        for (byte[] bytes : unfit) {
            try {
                tools.redefineClasses(new ClassDefinition(Subject.class, second), new ClassDefinition(Subject.class, bytes));
            } catch (LinkageError | UnsupportedOperationException refusal) {
                System.out.println(refusal.getClass().getSimpleName() + " " + Subject.value());
            }
        }
    }
}

class Attaches extends Agent {
    public static void main(String[] args) throws Exception {
        VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        self.loadAgent("agent.jar", "late");
        System.out.println(self.getSystemProperties().get("jdk.attach.allowAttachSelf"));
        System.out.print(Subject.value() + " ");
        redefine("second");
        System.out.println(Subject.value());
    }
}
