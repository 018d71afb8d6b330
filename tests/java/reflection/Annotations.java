// Annotations of every value kind are read from classes, members, parameters and types.
// @stress_gc 59
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.List;

public class Annotations extends Check {
    @Retention(RetentionPolicy.RUNTIME) @Inherited
    @interface Full {
        long number() default -1;
        double real() default 0.5;
        char[] letters() default {};
        Class<?> type() default void.class;
        Thread.State state() default Thread.State.NEW;
        Tag nested() default @Tag("default");
    }
    @Retention(RetentionPolicy.RUNTIME) @Repeatable(Tags.class) @interface Tag { String value(); }
    @Retention(RetentionPolicy.RUNTIME) @interface Tags { Tag[] value(); }
    @Retention(RetentionPolicy.RUNTIME) @Target(ElementType.TYPE_USE) @interface Use { int value(); }
    @interface Invisible {}

    @Full(number = 1L << 40, letters = {'a', 'b'}, type = int[].class, state = Thread.State.BLOCKED) @Invisible
    static class Parent {
        @Tag("one") @Tag("two") List<@Use(1) String> field;
        @Tag("method") @Use(2) int method(int plain, @Tag("parameter") int marked) { return 0; }
    }
    static class Child extends @Use(3) Parent {}
    record Point(@Tag("component") int x) {}

    public static void main(String[] args) throws Throwable {
        Full full = Child.class.getAnnotation(Full.class);
        repeat(() -> see(full.number(), full.real(), full.letters(), full.type(), full.state(), full.nested().value()));
        Field field = Parent.class.getDeclaredField("field");
        Method method = Parent.class.getDeclaredMethod("method", int.class, int.class);
        see(Parent.class.getAnnotations().length, Child.class.getDeclaredAnnotations().length, Child.class.getAnnotatedSuperclass());
        see(field.getAnnotationsByType(Tag.class), field.getAnnotatedType());
        see(method.getAnnotations(), method.getParameterAnnotations(), method.getAnnotatedReturnType(), method.getParameters()[1].getName());
        see(Full.class.getMethod("nested").getDefaultValue(), Point.class.getRecordComponents()[0].getAnnotations());
    }
}

/* Expected output:
1099511627776 0.5 [a, b] [I BLOCKED default
1 0 @Annotations$Use(3) Annotations$Parent
[@Annotations$Tag("one"), @Annotations$Tag("two")] java.util.List<@Annotations$Use(1) java.lang.String>
[@Annotations$Tag("method")] [[], [@Annotations$Tag("parameter")]] @Annotations$Use(2) int arg1
@Annotations$Tag("default") [@Annotations$Tag("component")]
*/

/* Since JDK 21:
@@ 2 4
1 0 @Annotations.Use(3) Annotations$Parent
[@Annotations.Tag("one"), @Annotations.Tag("two")] java.util.List<@Annotations.Use(1) java.lang.String>
[@Annotations.Tag("method")] [[], [@Annotations.Tag("parameter")]] @Annotations.Use(2) int arg1
@Annotations.Tag("default") [@Annotations.Tag("component")]
*/
