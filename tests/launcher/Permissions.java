// Programs for the launcher tests of policy files and opened packages.
import java.security.*;

@SuppressWarnings("removal")
class Trusted {
    static String plain() { return System.getProperty("greeting"); }
    static String privileged() { return AccessController.doPrivileged((PrivilegedAction<String>) Trusted::plain); }
}

class Untrusted {
    static int granted, denied;

    static void ask() {
        if (Trusted.privileged().equals("hi")) granted++;
        try {
            Trusted.plain();
        } catch (SecurityException expected) {
            denied++;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 12_000; i++) ask();
        System.out.println(granted + " " + denied);
    }
}

class SeesOpenPackage {
    public static void main(String[] args) {
        System.out.println(String.class.getModule().isOpen("java.lang", SeesOpenPackage.class.getModule()));
    }
}
