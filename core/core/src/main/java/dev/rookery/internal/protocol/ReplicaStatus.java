package dev.rookery.internal.protocol;

import static java.util.Objects.requireNonNull;

import dev.rookery.Rates;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.consensus.GroupConfiguration;
import java.util.HexFormat;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * A replica's state at one moment, and the answer to {@link AdminFrame.AskStatus}.
 *
 * @param digest empty unless it was asked for and has been computed
 * @param problem empty if there is none
 * @param member null if unknown: the event loop hangs, the cluster is in Byzantine mode, or the caller is a client. Null
 *     says nothing about the replica's data or settings.
 */
public record ReplicaStatus(
        boolean leader,
        boolean ready,
        long position,
        String digest,
        String problem,
        long epoch,
        long keys,
        Rates rates,
        PartitionSet layout,
        int sessions,
        int connections,
        QueueDepths queues,
        BuildInfo builds,
        @Nullable MemberInfo member)
        implements Frame {
    static final int TAG = 33;

    /**
     * The replica as a member of its consensus group.
     *
     * @param incarnation 0 if the replica has no data directory
     * @param settings the settings on which all replicas must agree
     * @param initialMembers if the replica has no log yet, the nodes with which it would start a group; otherwise empty
     * @param configuration empty if the group's members are fixed, or the replica has no log yet
     */
    public record MemberInfo(
            long incarnation, String settings, String initialMembers, GroupConfiguration configuration) {}

    /**
     * The replica's part in releases. A build of 0 is unknown.
     *
     * @param active the build that the log names, as far as the replica has read it
     * @param repairing whether the replica's state differs from what was acknowledged, or is not yet confirmed
     * @param repairs how often it has replaced such a state since it started
     */
    public record BuildInfo(long own, long active, boolean repairing, long repairs) {
        public static final BuildInfo UNKNOWN = new BuildInfo(0, 0, false, 0);

        /** A build as operators see it. */
        public static String format(long build) {
            return HexFormat.of().toHexDigits(build);
        }

        public boolean isStandby() {
            return active != 0 && !BuildId.includes(active, own);
        }
    }

    /**
     * How much waits at each stage of a replica.
     *
     * @param admitting commands that wait at a leader for a batch
     * @param unread log positions that the sequencer has not read yet
     * @param unordered commands that wait for other partitions' votes
     * @param running commands that wait for a worker, or run
     * @param settling commands that have run, and wait for other partitions' signals
     * @param outgoing messages that other partitions have not acknowledged
     */
    public record QueueDepths(int admitting, int unread, int unordered, int running, int settling, int outgoing) {
        public static final QueueDepths NONE = new QueueDepths(0, 0, 0, 0, 0, 0);

        /** The commands that the sequencer has read and that have not yet settled. */
        public int unfinishedCommands() {
            return unordered + running + settling;
        }
    }

    /** The status of a replica of which only the problem is known. */
    public static ReplicaStatus unavailable(String problem, PartitionSet layout) {
        return new ReplicaStatus(
                false,
                false,
                0,
                "",
                problem,
                0,
                0,
                new Rates(0, 0, 0),
                layout,
                0,
                0,
                QueueDepths.NONE,
                BuildInfo.UNKNOWN,
                null);
    }

    /** Leaves out what a client's certificate may not learn. */
    public ReplicaStatus forClient() {
        return new ReplicaStatus(
                leader,
                ready,
                position,
                digest,
                problem,
                epoch,
                keys,
                rates,
                layout,
                0,
                0,
                QueueDepths.NONE,
                builds,
                null);
    }

    public ReplicaStatus withDigest(long at, String value) {
        return new ReplicaStatus(
                leader,
                ready,
                at,
                value,
                problem,
                epoch,
                keys,
                rates,
                layout,
                sessions,
                connections,
                queues,
                builds,
                member);
    }

    /** For a status whose {@link #member} is known. */
    public MemberInfo requireMember() {
        return requireNonNull(member);
    }

    @Override
    public void write(Encoder out) {
        out.number(TAG).flag(leader).flag(ready).number(position);
        out.text(digest).text(problem).number(epoch).number(keys);
        DoubleStream.of(rates.commands(), rates.coordinated(), rates.multiPartition())
                .forEach(rate -> out.number(Double.doubleToLongBits(rate)));
        layout.write(out);
        out.number(sessions).number(connections);
        out.number(queues.admitting).number(queues.unread).number(queues.unordered);
        out.number(queues.running).number(queues.settling).number(queues.outgoing);
        out.number(builds.own).number(builds.active).flag(builds.repairing).number(builds.repairs);
        out.flag(member != null);
        if (member != null) {
            out.number(member.incarnation).text(member.settings).text(member.initialMembers);
            AdminFrame.writeConfiguration(member.configuration, out);
        }
    }

    static ReplicaStatus read(Decoder in) {
        return new ReplicaStatus(
                in.flag(),
                in.flag(),
                in.number(),
                in.text(),
                in.text(),
                in.number(),
                in.number(),
                new Rates(readRate(in), readRate(in), readRate(in)),
                PartitionSet.read(in),
                in.integer(),
                in.integer(),
                new QueueDepths(in.integer(), in.integer(), in.integer(), in.integer(), in.integer(), in.integer()),
                new BuildInfo(in.number(), in.number(), in.flag(), in.number()),
                in.flag() ? new MemberInfo(in.number(), in.text(), in.text(), AdminFrame.readConfiguration(in)) : null);
    }

    private static double readRate(Decoder in) {
        return Double.longBitsToDouble(in.number());
    }
}
