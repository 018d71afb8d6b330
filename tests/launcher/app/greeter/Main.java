// Prints its module, and whether java.lang is open to it.
package greeter;

public class Main {
    public static void main(String[] args) {
        Module module = Main.class.getModule();
        System.out.println(module + " " + String.class.getModule().isOpen("java.lang", module));
    }
}
