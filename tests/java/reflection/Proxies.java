// Dynamic proxies box, dispatch, call default methods and wrap undeclared exceptions.
import java.io.IOException;
import java.lang.reflect.*;

public class Proxies extends Check {
    interface Service {
        long add(int a, long b);
        int broken();
        void declared() throws IOException;
        void undeclared();
        default long twice(int a) { return add(a, a); }
    }

    static Object handle(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, arguments);
        return switch (method.getName()) {
            case "add" -> (Integer) arguments[0] + (Long) arguments[1];
            case "toString" -> "a proxy";
            case "run", "broken" -> null;
            default -> throw new IOException(method.getName());
        };
    }

    public static void main(String[] args) throws Throwable {
        Service service = (Service) Proxy.newProxyInstance(Service.class.getClassLoader(), new Class<?>[] {Service.class, Runnable.class}, Proxies::handle);
        repeat(() -> {
            ((Runnable) service).run();
            see(service.add(1, 1L << 33), service.twice(21), service.toString());
        });
        fails("declared", service::declared);
        fails("undeclared", service::undeclared);
        failsByType("null for an int", service::broken);
        Object exported = Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, Proxies::handle);
        see(Proxy.isProxyClass(service.getClass()), service.getClass().getModule().isNamed(), exported.getClass().getModule().isNamed());
    }
}

/* Expected output:
8589934593 42 a proxy
declared java.io.IOException declared
undeclared java.lang.reflect.UndeclaredThrowableException null
null for an int java.lang.NullPointerException
true false true
*/
