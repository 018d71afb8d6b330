// The VM enforces what a module defined at run time reads and exports, and knows the boot loader's packages.
import java.lang.module.*;
import java.net.URI;
import java.util.*;

public class ModuleLayers extends Check {
    static ModuleLayer.Controller define(ModuleDescriptor descriptor, ClassLoader loader) {
        ModuleReference reference = new ModuleReference(descriptor, URI.create("test:/m")) {
            @Override public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
        ModuleFinder finder = new ModuleFinder() {
            @Override public Optional<ModuleReference> find(String name) {
                return Optional.of(reference).filter(unused -> name.equals(descriptor.name()));
            }

            @Override public Set<ModuleReference> findAll() { return Set.of(reference); }
        };
        ModuleLayer boot = ModuleLayer.boot();
        Configuration configuration = boot.configuration().resolve(finder, ModuleFinder.of(), Set.of(descriptor.name()));
        return ModuleLayer.defineModules(configuration, List.of(boot), name -> loader);
    }

    static ModuleDescriptor module(String name, String member) {
        return ModuleDescriptor.newModule(name).version("1.5").exports(member).build();
    }

    public static void main(String[] args) throws Throwable {
        Assembler loader = new Assembler("""
            class public p/Early
            method public static run ()Ljava/lang/Object;
              invokestatic java/util/logging/Logger getGlobal ()Ljava/util/logging/Logger;
              areturn
            class public p/Late
            method public static run ()Ljava/lang/Object;
              ldc string FINE; invokestatic java/util/logging/Level parse (Ljava/lang/String;)Ljava/util/logging/Level;
              areturn
            class public loose/Plain
            """);
        loader.loadClass("loose.Plain");
        ModuleLayer.Controller controller = define(module("m", "p"), loader);
        Module module = loader.loadClass("p.Early").getModule();
        see(module.getName(), loader.loadClass("loose.Plain").getModule().isNamed());
        attempt("unread", () -> loader.call("p.Early.run"));
        controller.addReads(module, ModuleLayer.boot().findModule("java.logging").get());
        attempt("read", () -> loader.call("p.Late.run"));
        fails("same name", () -> define(module("m", "q"), loader));
        fails("same package", () -> define(module("n", "p"), loader));
        fails("package with classes", () -> define(module("o", "loose"), loader));
        see(String.class.getPackage().isSealed(), Arrays.asList(Package.getPackages()).contains(List.class.getPackage()));
    }
}

/* Expected output:
m false
unread java.lang.IllegalAccessError class p.Early (in module m) cannot access class java.util.logging.Logger (in module java.logging) because module m does not read module java.logging
read FINE
same name java.lang.LayerInstantiationException Module m is already defined
same package java.lang.LayerInstantiationException Package p for module n is already in another module, m, defined to the class loader
package with classes java.lang.LayerInstantiationException Package loose for module o is already in the unnamed module defined to the class loader
true true
*/
