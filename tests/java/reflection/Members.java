// Fields, methods and constructors by reflection: conversions, wrapping, access checks and descriptions.
import java.lang.reflect.*;
import java.util.*;

public class Members extends Check {
    static class Sample<T extends Number> extends AbstractList<T> implements RandomAccess {
        static final int CONSTANT = 1;
        private short small = -2;
        protected volatile Map<String, ? super T[]> map;
        Sample() {}
        private Sample(long seed, String... rest) { small = (short) (seed + rest.length); }
        static double scale(double factor, long value) { return factor * value; }
        public T get(int index) throws IllegalStateException { throw new IllegalStateException("get"); }
        public int size() { return small; }
    }

    static List<String> sorted(Object[] members) { return Arrays.stream(members).map(Object::toString).sorted().toList(); }

    public static void main(String[] args) throws Throwable {
        Class<?> type = Sample.class;
        Field small = type.getDeclaredField("small");
        Method scale = type.getDeclaredMethod("scale", double.class, long.class), size = List.class.getMethod("size");
        Constructor<?> constructor = type.getDeclaredConstructor(long.class, String[].class);
        repeat(() -> {
            Object sample = constructor.newInstance(5, new String[2]);
            see(small.get(sample), small.getDouble(sample), scale.invoke(null, 1.5f, 'a'), size.invoke(sample));
            small.setByte(sample, (byte) -9);
            see(size.invoke(sample));
        });
        for (String method : sorted(type.getDeclaredMethods())) see(method);
        see(type.getDeclaredFields(), sorted(type.getDeclaredConstructors()));
        see(type.toGenericString(), type.getGenericSuperclass(), type.getInterfaces(), type.getDeclaredField("map").getGenericType());
        see(int.class.getModifiers(), Sample[].class.getModifiers(), int[].class.getInterfaces(), List.class.getSuperclass(), void.class.isPrimitive());
        try {
            type.getMethod("get", int.class).invoke(new Sample<>(), 0);
        } catch (InvocationTargetException wrapper) {
            see(wrapper.getCause());
        }
        Method first = String.class.getMethod("charAt", int.class);
        fails("argument type", () -> first.invoke("a", 0L));
        fails("argument count", () -> first.invoke("a"));
        fails("receiver type", () -> first.invoke(1, 0));
        failsByType("null receiver", () -> first.invoke(null, 0));
        failsByType("narrowing", () -> small.setInt(new Sample<>(), 1));
        failsByType("final", () -> type.getDeclaredField("CONSTANT").set(null, 2));
        failsByType("abstract", () -> Number.class.getConstructor().newInstance());
        failsByType("private", () -> String.class.getDeclaredField("value").get(""));
        failsByType("closed module", () -> String.class.getDeclaredField("value").setAccessible(true));
    }
}

/* Expected output:
7 7.0 145.5 7
-9
public int Members$Sample.size()
public java.lang.Number Members$Sample.get(int) throws java.lang.IllegalStateException
public java.lang.Object Members$Sample.get(int)
static double Members$Sample.scale(double,long)
[static final int Members$Sample.CONSTANT, private short Members$Sample.small, protected volatile java.util.Map Members$Sample.map] [Members$Sample(), private Members$Sample(long,java.lang.String[])]
static class Members$Sample<T extends java.lang.Number> java.util.AbstractList<T> [interface java.util.RandomAccess] java.util.Map<java.lang.String, ? super T[]>
1041 1040 [interface java.lang.Cloneable, interface java.io.Serializable] null true
java.lang.IllegalStateException: get
argument type java.lang.IllegalArgumentException argument type mismatch
argument count java.lang.IllegalArgumentException wrong number of arguments
receiver type java.lang.IllegalArgumentException object is not an instance of declaring class
null receiver java.lang.NullPointerException
narrowing java.lang.IllegalArgumentException
final java.lang.IllegalAccessException
abstract java.lang.InstantiationException
private java.lang.IllegalAccessException
closed module java.lang.reflect.InaccessibleObjectException
*/

/* Since JDK 21:
@@ 12 1
argument count java.lang.IllegalArgumentException wrong number of arguments: 0 expected: 1
*/

/* Since JDK 25:
@@ 13 1
receiver type java.lang.IllegalArgumentException object of type java.lang.Integer is not an instance of java.lang.String
*/
