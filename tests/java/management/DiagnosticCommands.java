// The DiagnosticCommand bean runs jcmd's commands, and some flags can be changed while the program runs.
// @options -Dgreeting=hello
// @stress_gc 1999
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;

public class DiagnosticCommands extends Check {
    static class Counted { long value; }

    static final Counted[] COUNTED = new Counted[1234];
    static final ReentrantLock LOCK = new ReentrantLock();
    static ObjectName name;

    static String run(String operation, String... arguments) throws Throwable {
        try {
            Object[] parameters = {arguments};
            return (String) ManagementFactory.getPlatformMBeanServer().invoke(name, operation, parameters, new String[] {String[].class.getName()});
        } catch (RuntimeMBeanException wrapper) {
            throw wrapper.getCause();
        }
    }

    static void commands() throws Throwable {
        for (var operation : ManagementFactory.getPlatformMBeanServer().getMBeanInfo(name).getOperations()) {
            if (!operation.getName().matches("gcRun|threadPrint|vmVersion|vmSetFlag")) continue;
            var descriptor = operation.getDescriptor();
            see(operation.getName(), descriptor.getFieldValue("dcmd.name"), descriptor.getFieldValue("dcmd.permissionName"), operation.getSignature().length);
        }
        WeakReference<Object> garbage = new WeakReference<>(new Object());
        see("GC.run", run("gcRun").isEmpty(), garbage.refersTo(null), run("gcRunFinalization").isEmpty());
        Arrays.setAll(COUNTED, i -> new Counted());
        see(run("gcClassHistogram").lines().filter(line -> line.endsWith(" DiagnosticCommands$Counted")).map(line -> line.trim().split(" +")[1]).toList());
        LOCK.lock();
        see(run("threadPrint").contains("at DiagnosticCommands.commands("), run("threadPrint", "-l").contains("ReentrantLock$NonfairSync)"));
        see(run("vmVersion").contains("JDK " + Runtime.version().feature()), run("vmSystemProperties").contains("\ngreeting=hello\n"));
        see(run("vmCommandLine").contains("-Dgreeting=hello"), run("vmUptime").matches("[0-9.]+ s\n"), run("gcHeapInfo").contains(" used "));
        see(run("help").contains("\nThread.print\n"), run("help", "GC.run").startsWith("GC.run\n"), run("help", "GC.walk").strip());
        fails("unknown argument", () -> run("gcRun", "-fast"));
        fails("missing argument", () -> run("vmSetFlag"));
        failsByType("bad switch", () -> run("threadPrint", "-l=perhaps"));
    }

    static void flags(HotSpotDiagnosticMXBean bean) throws Throwable {
        see(bean.getDiagnosticOptions().stream().filter(option -> option.getName().matches("HeapDump(Path|On.*)")).count());
        see(bean.getVMOption("HeapDumpPath"));
        bean.setVMOption("HeapDumpPath", "a folder");
        see(run("vmSetFlag", "HeapDumpOnOutOfMemoryError", "true").isEmpty(), run("vmSetFlag", "MaxHeapSize", "1").strip());
        see(bean.getVMOption("HeapDumpPath"), bean.getVMOption("HeapDumpOnOutOfMemoryError"));
        see(run("vmFlags").contains("-XX:+HeapDumpOnOutOfMemoryError"));
        fails("not writable", () -> bean.setVMOption("MaxHeapSize", "1"));
        for (String value : new String[] {"false", "true"}) {
            bean.setVMOption("ShowCodeDetailsInExceptionMessages", value);
            fails(value, () -> ((Object) null).hashCode());
        }
    }

    public static void main(String[] args) throws Throwable {
        name = new ObjectName("com.sun.management:type=DiagnosticCommand");
        commands();
        flags(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class));
    }
}

/* Expected output:
gcRun GC.run null 0
threadPrint Thread.print monitor 1
vmSetFlag VM.set_flag control 1
vmVersion VM.version java.vm.version 0
GC.run true true true
[1234]
true true
true true
true true true
true true Help unavailable : 'GC.walk' : No such command
unknown argument java.lang.IllegalArgumentException The argument list of this diagnostic command should be empty.
missing argument java.lang.IllegalArgumentException The argument 'flag name' is mandatory.
bad switch java.lang.IllegalArgumentException
2
VM option: HeapDumpPath value:   origin: DEFAULT (read-write)
true only 'writeable' flags can be set
VM option: HeapDumpPath value: a folder  origin: MANAGEMENT (read-write) VM option: HeapDumpOnOutOfMemoryError value: true  origin: MANAGEMENT (read-write)
true
not writable java.lang.IllegalArgumentException VM Option "MaxHeapSize" is not writeable
false java.lang.NullPointerException null
true java.lang.NullPointerException Cannot invoke "Object.hashCode()" because "null" is null
*/

/* Since JDK 25:
@@ 2 3
threadPrint Thread.print null 1
vmSetFlag VM.set_flag null 1
vmVersion VM.version null 0
*/
