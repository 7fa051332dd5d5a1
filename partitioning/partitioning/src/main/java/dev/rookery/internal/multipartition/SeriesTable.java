package dev.rookery.internal.multipartition;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.multipartition.settlement.SettleRule;
import dev.rookery.internal.placement.CommandSlots;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.Series;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.state.ReplicatedState;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps staged calls until the head of their {@link Series} is sequenced. They then become local commands, directly
 * behind the head, and settle after it. With its vote on the head a partition commits to its calls, whatever their
 * client does afterwards, so all calls of a series are sequenced or none. For the event loop only.
 *
 * <p>The table is a function of the log, except that it drops the stages that clients have given up only when it needs
 * the room or is saved. No decision depends on those.
 */
final class SeriesTable {
    private static final long MAX_BYTES = 4 << 20;

    /** A short series fits however small the replica's capacity is. */
    private static final int MIN_SIZE = 12;

    // The kinds of record in a snapshot. A stage's calls follow it.
    private static final int STAGE = 0;
    private static final int VOTED_STAGE = 1;
    private static final int CALL = 2;

    private final ReplicatedState state;
    private final SettleRule settleRule;
    private final int self;
    private final int maxSize;
    private final Map<Long, Stage> bySession = new LinkedHashMap<>();

    /** The stages on whose heads this partition has voted, by the head's seed. */
    private final Map<Long, Stage> voted = new LinkedHashMap<>();

    /** The number of stages and calls in both maps. */
    private int size;

    private long bytes;
    private @Nullable Stage loading;

    SeriesTable(ReplicatedState state, SettleRule settleRule, int maxSize) {
        this.state = state;
        this.settleRule = settleRule;
        this.self = state.self().partition();
        this.maxSize = Math.max(MIN_SIZE, maxSize);
    }

    /** Whether a command has no series, or has one whose calls are all at its several destinations. */
    static boolean reachesItsCalls(Envelope command, BitSet destinations) {
        Series series = command.series();
        return series == null
                || (destinations.cardinality() > 1
                        && series.parts().stream().allMatch(part -> destinations.get(part.partition())));
    }

    /** Takes a stage command, which replaces the session's previous stage. */
    void open(int calls, String caller, ReplySlot slot) {
        free(bySession.remove(slot.sessionId()));
        if (calls == 0 || !hasRoom()) {
            slot.answer(Outcome.BUSY);
        } else {
            bySession.put(slot.sessionId(), new Stage(slot, calls, caller, epochAndBuild()));
            size++;
        }
    }

    boolean stagesNext(long session, long number) {
        Stage stage = bySession.isEmpty() ? null : bySession.get(session);
        return stage != null && stage.awaitsCalls() && number == stage.nextNumber();
    }

    /** Stages the {@linkplain #stagesNext next call}, which has no other destination than this partition. */
    void stage(Envelope call, ReplySlot slot) {
        Stage stage = requireNonNull(bySession.get(slot.sessionId()));
        if (call.system() != null || !stage.checkedIn.equals(epochAndBuild()) || !hasRoom()) {
            slot.answer(Outcome.BUSY);
        } else {
            CommandSlots slots = state.loggedRouting().slots();
            add(
                    stage,
                    new Stage.Call(slot, call, new CommandSlots(slots.encoded().copy())));
        }
    }

    /**
     * Returns this partition's vote on a command. If that is a head whose calls are not all here, the partition votes as
     * if it were suspended, so that all destinations refuse the head.
     */
    VoterState vote(MultiPartitionCommand command, VoterState usual) {
        Series.Part part = ownPart(command);
        return part == null || tryCommit(command, part)
                ? usual
                : new VoterState(usual.full(), ActiveBuild.SUSPENDED, ServiceSchema.EMPTY, usual.oracle());
    }

    /**
     * Whether a decided command has a series whose calls were checked under another placement or build. The answer
     * follows from the command and its votes, so all destinations refuse such a head alike.
     */
    boolean isOutdated(MultiPartitionCommand head) {
        Series series = head.envelope().series();
        return series != null
                && (series.epoch() != state.placement().epoch()
                        || series.parts().stream()
                                .anyMatch(part -> head.voteOf(part.partition()).build() != part.build()));
    }

    /** Sequences this partition's calls, if the command that has just been dispatched is the head of a series. Returns false if they are missing, which only a recovery can find. */
    boolean sequenceCalls(MultiPartitionCommand head, SettleRule.Node headNode) {
        Series.Part part = ownPart(head);
        long seed = head.invocation().seed();
        // A recovery may sequence a head that is not in this partition's log, and so has had no vote.
        if (part != null && !voted.containsKey(seed) && !tryCommit(head, part)) {
            return false;
        }
        if (part != null) {
            Stage stage = requireNonNull(voted.get(seed));
            long number = stage.number;
            for (Stage.Call call : stage.calls) {
                Invocation invocation = state.invocation(
                        call.envelope(), Invocation.seedOf(self, stage.session, ++number), stage.caller);
                state.loggedRouting().route(call.envelope(), call.slots(), () -> sequence(invocation, call, headNode));
            }
        }
        return true;
    }

    /** Called when a multi-partition command has been sequenced or refused. */
    void decided(MultiPartitionCommand command) {
        if (command.envelope().series() != null) {
            free(voted.remove(command.invocation().seed()));
        }
    }

    void save(Supplier<Encoder> records) {
        dropUnwanted();
        for (Stage stage : bySession.values()) {
            stage.write(records.get().number(STAGE));
            stage.calls.forEach(call -> call.write(records.get().number(CALL)));
        }
        voted.forEach((head, stage) -> {
            stage.write(records.get().number(VOTED_STAGE).number(head));
            stage.calls.forEach(call -> call.write(records.get().number(CALL)));
        });
    }

    /** Call after the sessions are loaded. */
    void load(Decoder in) {
        int kind = in.upTo(CALL);
        if (kind != CALL) {
            long head = kind == VOTED_STAGE ? in.number() : 0;
            Stage stage = Stage.read(in, state.sessions());
            (kind == VOTED_STAGE ? voted : bySession).put(kind == VOTED_STAGE ? head : stage.session, stage);
            size++;
            loading = stage;
        } else if (loading == null || loading.isComplete()) {
            throw new MalformedException("a staged call has no stage");
        } else {
            add(loading, loading.readCall(in, state.sessions()));
            loading = loading.isComplete() ? null : loading;
        }
    }

    private Series.@Nullable Part ownPart(MultiPartitionCommand command) {
        Series series = command.envelope().series();
        return series == null
                ? null
                : series.parts().stream()
                        .filter(part -> part.partition() == self)
                        .findFirst()
                        .orElse(null);
    }

    /** Takes the head's calls out of their session's reach, if they are all here and are as the head says. */
    private boolean tryCommit(MultiPartitionCommand head, Series.Part part) {
        Stage stage = bySession.get(part.session());
        long epoch = requireNonNull(head.envelope().series()).epoch();
        if (stage == null
                || stage.number != part.number()
                || !stage.isComplete()
                || !stage.isWanted()
                || !stage.caller.equals(head.invocation().caller())
                || !stage.checkedIn.equals(new Series.Staged(epoch, part.build()))) {
            return false;
        }
        bySession.remove(part.session());
        free(voted.put(head.invocation().seed(), stage));
        return true;
    }

    private void sequence(Invocation invocation, Stage.Call call, SettleRule.Node headNode) {
        ReplySlot slot = call.slot() == null ? ReplySlot.withoutSession(outcome -> {}) : call.slot();
        CommandTask task = CommandTask.local(state.dispatcher().taskContext(), state.placement(), invocation, slot);
        settleRule.addLocalBehind(headNode, task);
        state.dispatcher().dispatch(task);
    }

    private Series.Staged epochAndBuild() {
        return new Series.Staged(state.placement().epoch(), state.activeBuild().id());
    }

    private boolean hasRoom() {
        if (size >= maxSize || bytes >= MAX_BYTES) {
            dropUnwanted();
        }
        return size < maxSize && bytes < MAX_BYTES;
    }

    private void dropUnwanted() {
        for (Iterator<Stage> stages = bySession.values().iterator(); stages.hasNext(); ) {
            Stage stage = stages.next();
            if (!stage.isWanted()) {
                stages.remove();
                free(stage);
            }
        }
    }

    private void add(Stage stage, Stage.Call call) {
        size++;
        bytes += call.envelope().size();
        stage.add(call);
    }

    private void free(@Nullable Stage stage) {
        if (stage != null) {
            size -= 1 + stage.calls.size();
            bytes -= stage.bytes();
        }
    }
}
