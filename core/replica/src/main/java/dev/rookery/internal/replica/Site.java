package dev.rookery.internal.replica;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.net.AddressBook;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.wire.Limits;

/** The parts of one copy of a partition that the rest is built on. A restore makes a new one.
 *
 * @param instance names this copy; see {@link ServingHistory}
 */
public record Site(
        ClusterConfig config,
        Node self,
        Environment environment,
        Service service,
        Atlas atlas,
        AddressBook book,
        Store store,
        Sessions sessions,
        Dispatcher dispatcher,
        long instance,
        Founding founding,
        ServingHistory serving,
        AbortTable aborts) {
    /** For the loop. */
    public Placement placement() {
        return atlas.placement();
    }

    public Loop loop() {
        return environment.loop();
    }

    public Limits limits() {
        return new Limits(config.maxCommandBytes());
    }

    /** Whether the cluster has several partitions, or may come to. */
    boolean isPartitioned() {
        return config.initialPartitions() > 1 || placement().isDynamic();
    }

    /** The id that callers hold this partition to. The location oracle has none, since it can start again empty. */
    public long publishedFounding() {
        return self.partition() == Node.ORACLE ? Founding.NONE : founding.id();
    }
}
