package dev.rookery.internal.leader;

import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.routing.CommandRouter;
import dev.rookery.internal.session.SessionTable;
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

/**
 * The leader's side of the {@link AbortTable}: polls the replicas about each command that any of them holds, and logs
 * the decision to abort or retry it.
 */
public final class AbortCoordinator {
    /**
     * A replica that is silent for this many leader timeouts has probably stopped, and would return as a new instance.
     */
    private static final int SILENT_TIMEOUTS = 5;

    private final ReplicaContext context;
    private final SessionTable sessions;
    private final Dispatcher dispatcher;
    private final AbortTable aborts;
    private final long instance;
    private final CommandRouter router;
    private final PeerMonitor peers;
    private final Consumer<LogRecord> log;

    /** The commands whose decision is on its way into the log. */
    private final Set<Long> proposed = new HashSet<>();

    /** Since when each command has been held here. */
    private final Map<Long, Long> heldSinceMillis = new HashMap<>();

    AbortCoordinator(
            ReplicaContext context,
            SessionTable sessions,
            Dispatcher dispatcher,
            AbortTable aborts,
            long instance,
            CommandRouter router,
            PeerMonitor peers,
            Consumer<LogRecord> log) {
        this.context = context;
        this.sessions = sessions;
        this.dispatcher = dispatcher;
        this.aborts = aborts;
        this.instance = instance;
        this.router = router;
        this.peers = peers;
        this.log = log;
    }

    /** Called when the sequencer reaches a decision about the command, even one that did not count. */
    void decisionRead(long command) {
        proposed.remove(command);
    }

    void decide() {
        Map<Long, Failure> requests = aborts.requests();
        Set<Long> commands = new LinkedHashSet<>(requests.keySet());
        dispatcher.held().forEach(task -> commands.add(task.id()));
        peers.answers().stream()
                .flatMap(answer -> answer.report().held().stream())
                .filter(command -> command.sequenceNumber() < sessions.nextSequenceNumber())
                .forEach(command -> commands.add(command.id()));
        commands.removeIf(command -> !aborts.isUndecided(command));
        heldSinceMillis.keySet().retainAll(commands);
        for (long command : commands) {
            LogRecord decision = proposed.contains(command) ? null : decisionOn(command, requests.get(command));
            if (decision != null) {
                proposed.add(command);
                log.accept(decision);
            }
        }
    }

    /** Returns the decision to log, or null if it is too early to decide. */
    private @Nullable LogRecord decisionOn(long command, @Nullable Failure requested) {
        CommandTask task = dispatcher.findUnfinished(command);
        if (task == null) {
            return router.isUnsequenced(command) ? null : new LogRecord.Retry(command, sessions.nextSequenceNumber());
        }
        Failure failure = task.failure() == null ? requested : task.failure();
        if (task.state() != PollFrame.State.HELD || failure == null) {
            return null;
        }
        PollFrame.CommandId id = task.commandId();
        LogRecord retry = new LogRecord.Retry(command, id.sequenceNumber() + 1);
        List<PeerMonitor.Answer> answers = peers.answers();
        List<Long> holders = new ArrayList<>(List.of(instance));
        int restoring = 0;
        for (PeerMonitor.Answer answer : answers) {
            if (answer.stateOf(id) == PollFrame.State.FINISHED) {
                return retry;
            } else if (answer.stateOf(id) == PollFrame.State.HELD
                    || answer.stateOf(id) == PollFrame.State.UNCONFIRMED) {
                holders.add(answer.report().instance());
            } else if (answer.stateOf(id) == PollFrame.State.RESTORING) {
                // The peer waits for a snapshot, which may itself wait for this decision.
                restoring++;
            }
        }
        boolean writes = !task.invocation().envelope().footprint().isReadOnly();
        List<ServingHistory.Server> missing = aborts.mustHold(id.sequenceNumber(), writes).stream()
                .filter(server -> !holders.contains(server.instance()))
                .toList();
        if (missing.stream().anyMatch(server -> isGone(server, id, answers))) {
            return retry;
        }
        // A replica that finishes an aborted command has to stop, so each connected replica gets up to a leader timeout
        // to report first.
        long nowMillis = context.loop().monotonicMillis();
        boolean allHeard = holders.size() > answers.size()
                || nowMillis - heldSinceMillis.computeIfAbsent(command, unused -> nowMillis)
                        >= context.leaderTimeoutMillis();
        return missing.isEmpty() && allHeard && holders.size() + restoring >= peers.majority()
                ? new LogRecord.Abort(id, writes, holders, otherExecutors(task), failure)
                : null;
    }

    public static BitSet otherExecutors(CommandTask task) {
        BitSet partitions = new BitSet();
        Arrays.stream(task.otherExecutors()).forEach(partitions::set);
        return partitions;
    }

    /** Whether that instance will never hold the command. */
    private boolean isGone(
            ServingHistory.Server server, PollFrame.CommandId command, List<PeerMonitor.Answer> answers) {
        return server.instance() == ServingHistory.UNKNOWN
                || server.replica() == context.self().replica()
                || !peers.isMember(server.replica())
                || peers.isSilent(server.replica(), SILENT_TIMEOUTS)
                || answers.stream()
                        .anyMatch(answer -> answer.replica() == server.replica()
                                && (answer.report().instance() != server.instance()
                                        || answer.stateOf(command) == PollFrame.State.RESTORING));
    }
}
