// Takes the place of a class that the VM loads while it boots.
package java.lang;

public final class Void {
    public static final Class<?> TYPE = Class.getPrimitiveClass("void");

    public static void main(String[] args) {
        System.out.println(Void.class.getModule());
    }
}
