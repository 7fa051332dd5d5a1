package dev.rookery;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one node said of itself. Immutable. Only the library implements it. */
public interface NodeStatus {
    String name();

    /** {@link Node#ORACLE} for a replica of the location oracle. */
    int partition();

    /** Whether it answered. */
    boolean up();

    /** Whether it leads its partition. */
    boolean leader();

    /** Whether it knows a leader; not so while it starts, is refilled, or is cut off from a quorum. */
    boolean ready();

    /** How far it has read its partition's log. */
    long position();

    /** Of its objects and sessions at that position; null if none was asked for, or earlier commands did not finish in time. */
    @Nullable
    String digest();

    /** Why it did not answer, or what is wrong with it; otherwise null. */
    @Nullable
    String problem();

    /** How many steps the placement has taken, as far as it has read. */
    long epoch();

    /** How many hold an object or a timer there. */
    long keys();

    Rates rates();

    /** Those that the cluster has, as far as it knows. */
    List<Integer> partitions();
}
