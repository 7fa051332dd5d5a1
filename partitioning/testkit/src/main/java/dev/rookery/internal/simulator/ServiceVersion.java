package dev.rookery.internal.simulator;

import dev.rookery.ClusterConfig;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.testkit.Workload;
import java.util.function.Supplier;

/** One version of the service under test. It belongs to one run. */
public final class ServiceVersion {
    /** The level of a version that the cluster should refuse, whatever came before it. */
    static final int WRONG = -1;

    /** From 1, in the order of the releases. */
    final int number;

    /**
     * A version must be accepted after any version whose level is not higher. After a higher level it may be refused,
     * since the data may not fit its schema or its oracle.
     */
    final int level;

    /** The load of the clients that were built with this version. Versions may share it. */
    final Workload workload;

    final PartitioningOracle oracle;
    /** For the checks, which run the version outside the cluster. */
    final CommandExecutor executor;

    private final Supplier<? extends StateMachine> service;

    public ServiceVersion(
            int number, int level, Supplier<? extends StateMachine> service, Workload workload, ClusterConfig config) {
        StateMachine machine = service.get();
        this.number = number;
        this.level = level;
        this.service = service;
        this.workload = workload;
        this.oracle = machine.oracle();
        this.executor = new CommandExecutor(machine, new SizeLimits(config.maxCommandBytes()));
    }

    long build() {
        return executor.build();
    }

    StateMachine newService() {
        return service.get();
    }

    @Override
    public String toString() {
        return "version " + number;
    }
}
