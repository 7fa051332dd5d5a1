package dev.rookery;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The status that one node reported. Immutable. Only the library implements it. */
public interface NodeStatus {
    String name();

    /** The node's partition, or {@link Node#ORACLE} for a replica of the location oracle. */
    int partition();

    /** Whether the node answered. */
    boolean up();

    /** Whether the node leads its partition. */
    boolean leader();

    /**
     * Whether the node can serve. False while it starts, installs a snapshot or is disconnected from a quorum, and
     * while its disk or a command hangs. A {@linkplain #standby standby} is ready once the next node may be restarted: it has
     * caught up, and its build is not waiting to become the active one.
     */
    boolean ready();

    /** The position up to which the node has applied its partition's log. */
    long position();

    /**
     * A digest of the node's objects and sessions at {@link #position()}; null if none was requested, or earlier
     * commands did not finish in time.
     */
    @Nullable
    String digest();

    /** Why the node did not answer, or what is wrong with it; otherwise null. */
    @Nullable
    String problem();

    /** The number of placement changes that the node has applied. */
    long epoch();

    /** The number of keys that hold an object or a timer at the node. */
    long keys();

    Rates rates();

    /** The cluster's partitions, as far as the node knows. */
    List<Integer> partitions();

    /** The build of the service that the node runs: a hash of its code, in hexadecimal. Null if it did not say. */
    @Nullable
    String build();

    /** The build that runs the partition's commands, as far as the node has read the log. Null if the log names none. */
    @Nullable
    String activeBuild();

    /** Whether the node has another build than the active one. It then stores and votes, and answers no client. */
    boolean standby();

    /** Whether the node serves nothing because its state differs from what was acknowledged, or is not yet confirmed. */
    boolean repairing();

    /** How often, since it started, it has replaced a state that differed or was not confirmed with a peer's. */
    long repairs();
}
