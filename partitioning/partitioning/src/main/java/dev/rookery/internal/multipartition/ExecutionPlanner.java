package dev.rookery.internal.multipartition;

import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.schema.ServiceSchema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides how a multi-partition command runs, given its destinations' builds, so that it never has two behaviours. The
 * plan follows from the command and the votes alone, and never from this replica's code, so every replica of every
 * destination makes the same one. For the event loop only.
 */
final class ExecutionPlanner {
    /** What becomes of a decided command. */
    sealed interface Plan {}

    enum Everywhere implements Plan {
        /** The command runs as the cluster's settings say. */
        AS_CONFIGURED,
        /** No destination runs the command, and its client or timer sends it again. */
        BUSY
    }

    /**
     * One destination runs the whole command, and the others lend it their objects.
     *
     * @param checksReads whether a lender may have objects that the borrower's build no longer reads
     */
    record OnlyAt(int partition, boolean checksReads) implements Plan {}

    private record Comparison(ServiceSchema reader, ServiceSchema writer, boolean checksReads) {
        boolean succeeds() {
            return checksReads ? reader.canReadAllButRetired(writer) : reader.canRead(writer);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(ExecutionPlanner.class);
    private static final int MAX_COMPARISONS = 256;
    private static final int MAX_WARNINGS = 64;

    private final String node;
    private final Map<Comparison, Boolean> comparisons = new HashMap<>();
    private final Set<String> warnings = new HashSet<>();

    ExecutionPlanner(String node) {
        this.node = node;
    }

    Plan plan(MultiPartitionCommand command) {
        Plan plan = planByBuilds(command);
        // A borrower may find its command busy only when it runs, and the calls of a series are sequenced by then.
        return plan instanceof OnlyAt && command.envelope().series() != null ? Everywhere.BUSY : plan;
    }

    private Plan planByBuilds(MultiPartitionCommand command) {
        Envelope envelope = command.envelope();
        boolean moves = PlacementChangeAdmission.isPlacementChange(envelope);
        if (!moves && !envelope.runsServiceCode()) {
            return Everywhere.AS_CONFIGURED;
        }
        long common = ActiveBuild.NONE;
        boolean differ = false;
        boolean settingsMayDiffer = false;
        boolean lacksBuild = false;
        for (VoterState voter : command.votes().values()) {
            if (voter.build() == ActiveBuild.SUSPENDED) {
                return Everywhere.BUSY;
            } else if (voter.hasBuild()) {
                differ |= common != ActiveBuild.NONE && !BuildId.haveSameCode(common, voter.build());
                settingsMayDiffer |= common != ActiveBuild.NONE && common != voter.build();
                common = voter.build();
            } else {
                lacksBuild = true;
            }
        }
        if (!differ && settingsMayDiffer && !lacksBuild) {
            return planAcrossSettings(command);
        }
        if (!differ) {
            // A vote without a build is from before the upgrade from the first release, for which all partitions stop.
            // Only a move needs to know more, since it does not convert the objects of a partition that has a build.
            return moves && lacksBuild && common != ActiveBuild.NONE ? Everywhere.BUSY : Everywhere.AS_CONFIGURED;
        }
        if (lacksBuild || envelope.runsNoHandler()) {
            return busy(command, moves ? "keys move only within one build." : "all its partitions need one build.");
        }
        return planAcrossBuilds(command);
    }

    /** Logs, once for each reason, that a command must wait for the end of a release. */
    void warn(MultiPartitionCommand command, String why) {
        if (warnings.size() < MAX_WARNINGS && warnings.add(command.envelope().type() + why)) {
            LOG.warn(
                    "{} has the command {} wait until the partitions {} run the same build, since {}",
                    node,
                    command.invocation().describe(),
                    command.destinations(),
                    why);
        }
    }

    /**
     * Settings may differ between partitions for good, so nothing waits for them to be equal. An audit changes nothing,
     * and moves and restores run no handler.
     */
    private static Plan planAcrossSettings(MultiPartitionCommand command) {
        Envelope envelope = command.envelope();
        ServiceSchema schema = command.voteOf(command.coordinator()).schema();
        return envelope.runsNoHandler()
                        || schema.executionKind(envelope.type()) == CommandType.ExecutionKind.PER_PARTITION
                ? Everywhere.AS_CONFIGURED
                : borrowers(command, false).findFirst().orElseThrow();
    }

    private Plan planAcrossBuilds(MultiPartitionCommand command) {
        String type = command.envelope().type();
        CommandType.ExecutionKind kind =
                command.voteOf(command.coordinator()).schema().executionKind(type);
        if (kind == CommandType.ExecutionKind.PER_PARTITION) {
            // The library's own audits are in every schema, and are the same in every build.
            return ServiceSchema.EMPTY.executionKind(type) == null
                    ? busy(command, "an audit runs at each of them.")
                    : Everywhere.AS_CONFIGURED;
        }
        return Stream.concat(borrowers(command, false), borrowers(command, true))
                .filter(borrower ->
                        command.voteOf(borrower.partition()).schema().executionKind(type) == kind
                                && readsAll(borrower, command))
                .<Plan>map(borrower -> borrower)
                .findFirst()
                .orElseGet(() -> busy(command, "no build that has the command can read what the others store."));
    }

    /**
     * Other builds than the coordinator's come first. Its vote is the oldest, and may have waited through a stop of the whole
     * cluster, after which no replica has that build any more. A lender needs none.
     */
    private static Stream<OnlyAt> borrowers(MultiPartitionCommand command, boolean checksReads) {
        long proposed = command.voteOf(command.coordinator()).build();
        return IntStream.concat(
                        command.destinations().stream()
                                .filter(partition -> command.voteOf(partition).build() != proposed),
                        IntStream.of(command.coordinator()))
                .mapToObj(partition -> new OnlyAt(partition, checksReads));
    }

    private boolean readsAll(OnlyAt borrower, MultiPartitionCommand command) {
        if (comparisons.size() >= MAX_COMPARISONS) {
            comparisons.clear();
        }
        ServiceSchema reader = command.voteOf(borrower.partition()).schema();
        return command.votes().values().stream()
                .allMatch(voter -> comparisons.computeIfAbsent(
                        new Comparison(reader, voter.schema(), borrower.checksReads()), Comparison::succeeds));
    }

    private Plan busy(MultiPartitionCommand command, String why) {
        warn(command, why);
        return Everywhere.BUSY;
    }
}
