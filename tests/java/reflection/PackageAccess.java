// A security manager decides which packages code may name, in instructions, as a superclass and through forName.
// @jdk ..21
// @options -Djava.security.manager=allow
// @stderr WARNING: A terminally deprecated method in java.lang.System has been called
import java.security.Permission;
import java.util.Arrays;

@SuppressWarnings("removal")
public class PackageAccess extends Check {
    static class Heir extends java.util.zip.CRC32 {}

    static class Guard extends SecurityManager {
        @Override public void checkPermission(Permission permission) {}

        @Override public void checkPackageAccess(String name) {
            if (name.equals("java.util.zip")) throw new SecurityException(name);
        }

        Class<?>[] callers() { return Arrays.copyOf(getClassContext(), 2); }
    }

    public static void main(String[] args) throws Throwable {
        Guard guard = new Guard();
        guard.checkPackageAccess("java.lang");
        see((Object) guard.callers());
        System.setSecurityManager(guard);
        fails("new", () -> new java.util.zip.Adler32());
        fails("array", () -> see(java.util.zip.Deflater[].class));
        fails("superclass", () -> new Heir());
        fails("forName", () -> Class.forName("java.util.zip.Inflater"));
        attempt("another package", () -> new java.util.BitSet().size());
    }
}

/* Expected output:
[class PackageAccess$Guard, class PackageAccess]
new java.lang.SecurityException java.util.zip
array java.lang.SecurityException java.util.zip
superclass java.lang.SecurityException java.util.zip
forName java.lang.SecurityException java.util.zip
another package 64
*/
