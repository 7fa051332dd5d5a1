package dev.rookery.internal.replica;

import dev.rookery.internal.wire.Failure;
import dev.rookery.internal.wire.Poll;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A leader's part in the {@link AbortTable}: it asks the replicas about each command that one of them holds, and logs the decision. */
final class AbortCoordinator {
    /** A replica that is silent for so many leader timeouts has most likely ended, and would come back as another instance. */
    private static final int SILENT_TIMEOUTS = 5;

    private final Site site;
    private final Crossing crossing;
    private final PeerMonitor peers;
    private final Consumer<LogRecord> log;

    /** The commands whose decision is on its way into the log. */
    private final Set<Long> proposed = new HashSet<>();

    /** Since when each command has been held here. */
    private final Map<Long, Long> heldSinceMillis = new HashMap<>();

    AbortCoordinator(Site site, Crossing crossing, PeerMonitor peers, Consumer<LogRecord> log) {
        this.site = site;
        this.crossing = crossing;
        this.peers = peers;
        this.log = log;
    }

    /** The sequencer has come to a decision, which may not have counted. */
    void decisionRead(long command) {
        proposed.remove(command);
    }

    void decide() {
        Map<Long, Failure> requests = site.aborts().requests();
        Set<Long> commands = new LinkedHashSet<>(requests.keySet());
        site.dispatcher().held().forEach(job -> commands.add(job.id()));
        peers.answers().stream()
                .flatMap(answer -> answer.report().held().stream())
                .filter(command -> command.place() < site.sessions().places())
                .forEach(command -> commands.add(command.id()));
        commands.removeIf(command -> !site.aborts().isUndecided(command));
        heldSinceMillis.keySet().retainAll(commands);
        for (long command : commands) {
            LogRecord decision = proposed.contains(command) ? null : decisionOn(command, requests.get(command));
            if (decision != null) {
                proposed.add(command);
                log.accept(decision);
            }
        }
    }

    /** Null if it is too early to say. */
    private @Nullable LogRecord decisionOn(long command, @Nullable Failure requested) {
        Job job = site.dispatcher().findUnfinished(command);
        if (job == null) {
            return crossing.isUnplaced(command)
                    ? null
                    : new LogRecord.Retry(command, site.sessions().places());
        }
        Failure failure = job.failure() == null ? requested : job.failure();
        if (job.state() != Poll.State.HELD || failure == null) {
            return null;
        }
        Poll.CommandId id = job.commandId();
        LogRecord retry = new LogRecord.Retry(command, id.place() + 1);
        List<PeerMonitor.Answer> answers = peers.answers();
        List<Long> holders = new ArrayList<>(List.of(site.instance()));
        int restoring = 0;
        for (PeerMonitor.Answer answer : answers) {
            if (answer.stateOf(id) == Poll.State.FINISHED) {
                return retry;
            } else if (answer.stateOf(id) == Poll.State.HELD) {
                holders.add(answer.report().instance());
            } else if (answer.stateOf(id) == Poll.State.RESTORING) {
                // It waits for a snapshot, which may have to wait for this decision.
                restoring++;
            }
        }
        boolean writes = !job.invocation().envelope().footprint().isReadOnly();
        List<ServingHistory.Server> missing = site.aborts().mustHold(id.place(), writes).stream()
                .filter(server -> !holders.contains(server.instance()))
                .toList();
        if (missing.stream().anyMatch(server -> isGone(server, id, answers))) {
            return retry;
        }
        // A replica that finishes it all the same has to stop, so each that answers gets some time to say so first.
        long nowMillis = site.loop().monotonicMillis();
        boolean allHeard = holders.size() > answers.size()
                || nowMillis - heldSinceMillis.computeIfAbsent(command, unused -> nowMillis)
                        >= site.config().leaderTimeout().toMillis();
        return missing.isEmpty() && allHeard && holders.size() + restoring >= peers.majority()
                ? new LogRecord.Abort(id, writes, holders, otherExecutors(job), failure)
                : null;
    }

    static BitSet otherExecutors(Job job) {
        BitSet partitions = new BitSet();
        Arrays.stream(job.otherExecutors()).forEach(partitions::set);
        return partitions;
    }

    /** Whether that instance will never hold the command. */
    private boolean isGone(ServingHistory.Server server, Poll.CommandId command, List<PeerMonitor.Answer> answers) {
        return server.instance() == ServingHistory.UNKNOWN
                || server.replica() == site.self().replica()
                || !peers.isMember(server.replica())
                || peers.isSilent(server.replica(), SILENT_TIMEOUTS)
                || answers.stream()
                        .anyMatch(answer -> answer.replica() == server.replica()
                                && (answer.report().instance() != server.instance()
                                        || answer.stateOf(command) == Poll.State.RESTORING));
    }
}
