package dev.rookery.benchmarks.cluster;

import dev.rookery.benchmarks.process.ParentConnection;
import dev.rookery.internal.cli.Main;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Objects;

/**
 * Runs the {@code rookery} command in a child JVM that ends with its parent. Answers any question with its live heap in
 * bytes.
 */
public final class ServerJvm {
    private ServerJvm() {}

    public static void main(String[] arguments) {
        ParentConnection.serve(question -> Long.toString(liveHeapBytes()));
        Main.main(arguments);
    }

    /** Measured right after a collection, so that what the load has allocated since does not count. */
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
