package dev.rookery.benchmarks.cluster;

import dev.rookery.benchmarks.process.ParentConnection;
import dev.rookery.internal.cli.Main;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Objects;

/** The {@code rookery} command as a child that ends with its parent. Asked anything, it tells its live heap in bytes. */
public final class ServerJvm {
    private ServerJvm() {}

    public static void main(String[] arguments) {
        ParentConnection.serve(question -> Long.toString(liveHeapBytes()));
        Main.main(arguments);
    }

    /** As the collector left it, so that what the load has allocated since does not count. */
    private static long liveHeapBytes() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .map(MemoryPoolMXBean::getCollectionUsage)
                .filter(Objects::nonNull)
                .mapToLong(MemoryUsage::getUsed)
                .sum();
    }
}
