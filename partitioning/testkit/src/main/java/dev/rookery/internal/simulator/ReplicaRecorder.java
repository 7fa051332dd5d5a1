package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.simulator.ExecutionHistory.Effect;
import dev.rookery.internal.simulator.ExecutionHistory.SequencedCommand;
import dev.rookery.internal.simulator.ExecutionHistory.Trust;
import dev.rookery.internal.state.ReplicatedState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reports to the {@link ExecutionHistory} what one copy of a replica's state runs. A standby may run commands with the
 * wrong build, and so rightly differ. Its records are therefore held back, and compared once the copy claims to be a
 * confirmed replica of the active build. A copy that is replaced before then has never counted.
 */
final class ReplicaRecorder {
    private final ExecutionHistory history;
    private final StateHasher hasher;
    private final Map<CommandTask, SequencedCommand> unfinished = new HashMap<>();
    private final List<Runnable> heldBack = new ArrayList<>();

    ReplicaRecorder(SimulationContext context) {
        this.history = context.history();
        this.hasher = new StateHasher(context.plan());
    }

    /** @param counts whether the copy claims to be a confirmed replica of the active build */
    void sequenced(ReplicatedState state, CommandTask task, boolean counts) {
        SequencedCommand command = new SequencedCommand(state, task);
        unfinished.put(task, command);
        history.momentsBeforeSequencing.putIfAbsent(task.id(), history.moments.size());
        if (!task.isLogged()) {
            history.readSequenced(command);
        } else if (counts) {
            reportHeldBack();
            history.sequenced(command);
        } else {
            history.suggest(command);
            heldBack.add(() -> history.sequenced(command));
        }
    }

    /** @param inDoubt whether the copy has finished a command that may still be aborted */
    void ran(ReplicatedState state, CommandTask task, boolean counts, boolean inDoubt) {
        SequencedCommand command = requireNonNull(unfinished.remove(task));
        Effect effect = new Effect(
                state.self(),
                requireNonNull(task.outcome()).comparable(),
                hasher.hash(state.store(), task.footprint(), key -> true),
                task.isAborted());
        Trust trust = inDoubt ? Trust.IN_DOUBT : Trust.SURE;
        if (!task.isLogged()) {
            command.effect = effect;
        } else if (counts) {
            reportHeldBack();
            history.ran(command, effect, trust);
        } else {
            history.ran(command, effect, Trust.UNCONFIRMED);
            heldBack.add(() -> history.ran(command, effect, trust));
        }
    }

    /** Call when the copy claims to be a confirmed replica of the active build. */
    void reportHeldBack() {
        heldBack.forEach(Runnable::run);
        heldBack.clear();
    }
}
