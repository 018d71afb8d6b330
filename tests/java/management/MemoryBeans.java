// The memory beans follow allocation and collection, and tell listeners.
// @options -Xmx64m
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class MemoryBeans extends Check {
    static byte[] kept;

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(bean -> bean.getCollectionCount()).sum();
    }

    public static void main(String[] args) throws Throwable {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findAny().get();
        var exceeded = new CompletableFuture<MemoryNotificationInfo>();
        ((NotificationEmitter) memory).addNotificationListener(
            (event, unused) -> exceeded.complete(MemoryNotificationInfo.from((CompositeData) event.getUserData())), null, null);
        var collected = new CompletableFuture<GarbageCollectionNotificationInfo>();
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector).addNotificationListener((event, unused) -> {
                var info = GarbageCollectionNotificationInfo.from((CompositeData) event.getUserData());
                if (info.getGcCause().equals("System.gc()")) collected.complete(info);
            }, null, null);
        }
        old.setCollectionUsageThreshold(20 << 20);
        long before = collections();
        kept = new byte[24 << 20];
        System.gc();
        see(collections() > before, memory.getHeapMemoryUsage().getUsed() > kept.length, memory.getNonHeapMemoryUsage().getUsed() > 0);
        see(exceeded.get().getPoolName().equals(old.getName()), exceeded.get().getUsage().getUsed() > kept.length);
        see(collected.get().getGcAction(), collected.get().getGcInfo().getMemoryUsageAfterGc().get(old.getName()).getUsed() > kept.length);
        kept = null;
        System.gc();
        see(old.getUsage().getUsed() < 20 << 20, old.getPeakUsage().getUsed() > 20 << 20);
        old.resetPeakUsage();
        see(old.getPeakUsage().getUsed() < 20 << 20);

        long classes = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
        new Object() {};
        see(ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount() > classes);
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        see(diagnostics.getVMOption("MaxHeapSize").getValue(), diagnostics.getVMOption("ObjectAlignmentInBytes"));
        attempt("flag", () -> diagnostics.getVMOption("Absent"));
        see(ManagementFactory.getRuntimeMXBean().getPid() == ProcessHandle.current().pid());
    }
}

/* Expected output:
true true true
true true
end of major GC true
true true
true
true
67108864 VM option: ObjectAlignmentInBytes value: 8  origin: DEFAULT (read-only)
flag java.lang.IllegalArgumentException VM option "Absent" does not exist
true
*/
