import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;

/** Reflection, method handles and classes defined at run time. */
final class Dynamic {
    public static final class Target implements IntUnaryOperator {
        public int value = 5;

        @Override public int applyAsInt(int x) {
            return x * 3 + value;
        }
    }

    /** Constructors, fields, methods and a proxy. */
    static final class Reflection extends Kernel {
        final Constructor<Target> constructor = Target.class.getConstructor();
        final Field field = Target.class.getField("value");
        final Method method = Target.class.getMethod("applyAsInt", int.class);
        final IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(Target.class.getClassLoader(),
            new Class<?>[] {IntUnaryOperator.class}, (self, called, arguments) -> (Integer) arguments[0] + 1);

        Reflection() throws ReflectiveOperationException {
            super(Kind.LIBRARY);
        }

        @Override long round() throws ReflectiveOperationException {
            long sum = 0;
            for (int i = 0; i < 5000; i++) {
                Target target = constructor.newInstance();
                field.setInt(target, i);
                sum += (Integer) method.invoke(target, proxy.applyAsInt(i));
            }
            return sum;
        }
    }

    /** A constant method handle and variable handle, and a handle that is no constant. */
    static final class Handles extends Kernel {
        static final MethodHandle APPLY;
        static final VarHandle VALUE;

        static {
            try {
                MethodType type = MethodType.methodType(int.class, int.class);
                APPLY = MethodHandles.lookup().findVirtual(Target.class, "applyAsInt", type);
                VALUE = MethodHandles.lookup().findVarHandle(Target.class, "value", int.class);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }

        final Target target = new Target();
        MethodHandle twice = MethodHandles.filterReturnValue(APPLY.bindTo(target), APPLY.bindTo(target));

        Handles() {
            super(Kind.LIBRARY);
        }

        @Override long round() throws Throwable {
            long sum = 0;
            for (int i = 0; i < 20_000; i++) {
                VALUE.setRelease(target, i);
                sum += (int) APPLY.invokeExact(target, i) + (int) twice.invokeExact(i);
            }
            return sum;
        }
    }

    /** A class defined, verified, linked and run in a loader that is then dropped. */
    static final class ClassLoading extends Kernel {
        static final class Loader extends ClassLoader {
            Class<?> define(byte[] bytes) {
                return defineClass(null, bytes, 0, bytes.length);
            }
        }

        final byte[] bytes;

        ClassLoading() throws IOException {
            super(Kind.HEAP);
            try (InputStream in = Target.class.getResourceAsStream("Dynamic$Target.class")) {
                bytes = in.readAllBytes();
            }
        }

        @Override long round() throws ReflectiveOperationException {
            long sum = 0;
            for (int i = 0; i < 5; i++) {
                sum += ((IntUnaryOperator) new Loader().define(bytes).getConstructor().newInstance()).applyAsInt(i);
            }
            return sum;
        }
    }
}
