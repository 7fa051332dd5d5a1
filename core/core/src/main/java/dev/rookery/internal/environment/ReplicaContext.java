package dev.rookery.internal.environment;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.transport.EventLoop;

/**
 * The parts of a replica that are fixed for its lifetime. It holds no replicated state. For the event loop only: tasks
 * run on workers, and get a separate context.
 */
public record ReplicaContext(ClusterConfig config, Node self, Environment environment, AddressBook book) {
    public EventLoop loop() {
        return environment.loop();
    }

    public SizeLimits limits() {
        return new SizeLimits(config.maxCommandBytes());
    }

    public long leaderTimeoutMillis() {
        return config.leaderTimeout().toMillis();
    }

    /** Whether the service's oracle decides which keys this replica stores, once there are several partitions. */
    public boolean usesServiceOracle() {
        return self.partition() != Node.ORACLE;
    }
}
