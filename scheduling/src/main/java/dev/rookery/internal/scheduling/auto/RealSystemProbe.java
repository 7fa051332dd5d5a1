package dev.rookery.internal.scheduling.auto;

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

    /**
     * Reads the thread's state, not its CPU time: on a loaded machine, a thread that computes can get as little CPU
     * time as a thread that waits.
     */
    @Override
    public BooleanSupplier watchCaller() {
        Thread thread = Thread.currentThread();
        return () -> thread.getState() != Thread.State.RUNNABLE || isInNativeCode(thread);
    }

    /** A thread that waits for a file or a socket is in native code, and the JVM reports it as runnable. */
    private static boolean isInNativeCode(Thread thread) {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
        return info != null && info.isInNative();
    }
}
