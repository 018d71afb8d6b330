// Under a security manager every frame's domain counts, inlined or inherited, up to the nearest doPrivileged.
// @jdk ..21
// @options -Djava.security.manager=allow
// @stderr WARNING: A terminally deprecated method in java.lang.System has been called
import java.security.*;
import java.util.function.Function;
import java.util.function.Supplier;

@SuppressWarnings("removal")
public class ProtectionDomains extends Check {
    static final Permission SECRET = new RuntimePermission("secret");
    static boolean allowed;

    static Object check() {
        try {
            AccessController.checkPermission(SECRET);
            return allowed = true;
        } catch (AccessControlException denied) {
            return allowed = false;
        }
    }

    static Object privileged() { return AccessController.doPrivileged((PrivilegedAction<Object>) ProtectionDomains::check); }

    public static void main(String[] args) throws Throwable {
        Function<Supplier<Object>, Object> untrusted = new Assembler("""
            class public Relay implements java/util/function/Function
            method public apply (Ljava/lang/Object;)Ljava/lang/Object;
              aload 1; invokeinterface java/util/function/Supplier get ()Ljava/lang/Object;
              areturn
            """).create("Relay");
        Policy.setPolicy(new Policy() {
            @Override public boolean implies(ProtectionDomain domain, Permission permission) {
                return domain.getClassLoader() == ClassLoader.getSystemClassLoader() || !permission.equals(SECRET);
            }
        });
        System.setSecurityManager(new SecurityManager());
        repeat(() -> see(check(), untrusted.apply(ProtectionDomains::check), untrusted.apply(ProtectionDomains::privileged)));
        AccessControlContext captured = (AccessControlContext) untrusted.apply(AccessController::getContext);
        see("captured context", AccessController.doPrivileged((PrivilegedAction<Object>) ProtectionDomains::check, captured));
        check();
        ((Thread) untrusted.apply(() -> start("heir", ProtectionDomains::check))).join();
        see("inherited context", allowed);
    }
}

/* Expected output:
true false true
captured context false
inherited context false
*/
