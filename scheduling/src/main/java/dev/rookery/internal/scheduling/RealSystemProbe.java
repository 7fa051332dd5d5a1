package dev.rookery.internal.scheduling;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.function.BooleanSupplier;

/** The real clock and the real threads. */
public class RealSystemProbe implements SystemProbe {
    @Override
    public int processors() {
        return Runtime.getRuntime().availableProcessors();
    }

    @Override
    public long nanos() {
        return System.nanoTime();
    }

    /** Processor time would not do: on a crowded machine, a thread that computes gets as little as one that waits. */
    @Override
    public BooleanSupplier watchCaller() {
        Thread thread = Thread.currentThread();
        return () -> thread.getState() != Thread.State.RUNNABLE || isInNativeCode(thread);
    }

    /** That is where a thread waits for a file or a socket, which the JVM calls runnable. */
    private static boolean isInNativeCode(Thread thread) {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
        return info != null && info.isInNative();
    }
}
