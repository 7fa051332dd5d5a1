package dev.rookery.internal.multipartition;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.settlement.SettleRule;
import dev.rookery.internal.placement.CommandSlots;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.Series;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.state.ReplicatedState;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each session's staged calls until the head of their {@link Series} is sequenced. They then become local
 * commands, directly behind the head, and settle after it. For the event loop only.
 *
 * <p>The table is a function of the log, except that it drops what clients have given up only when it needs the room or
 * is saved. No decision depends on such entries.
 */
final class SeriesTable {
    private static final long MAX_BYTES = 8 << 20;

    /** A short series fits however small the replica's capacity is. */
    private static final int MIN_SIZE = 12;

    /** The kinds of record in a snapshot. */
    private static final int STAGE = 0;

    private static final int CALL = 1;

    private record StagedCall(ReplySlot slot, Envelope envelope, CommandSlots slots) {}

    /** One session's part of a series. */
    private static final class Stage {
        final long number;
        final int expected;
        final String caller;
        final Series.Staged checkedIn;
        final List<StagedCall> calls = new ArrayList<>();

        /** The stage command's slot, until all calls have come. */
        @Nullable
        ReplySlot unanswered;

        int received;
        long bytes;

        Stage(long number, int expected, String caller, Series.Staged checkedIn) {
            this.number = number;
            this.expected = expected;
            this.caller = caller;
            this.checkedIn = checkedIn;
        }

        boolean isComplete() {
            return received == expected;
        }

        boolean awaitsCalls() {
            return unanswered != null && !unanswered.isForgotten();
        }
    }

    private final ReplicatedState state;
    private final SettleRule settleRule;
    private final int self;
    private final int maxSize;
    private final Map<Long, Stage> bySession = new LinkedHashMap<>();

    /** The number of stages and calls. */
    private int size;

    private long bytes;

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
        remove(slot.sessionId());
        if (calls == 0 || !hasRoom()) {
            slot.answer(Outcome.BUSY);
        } else {
            Stage stage = new Stage(slot.number(), calls, caller, now());
            stage.unanswered = slot;
            add(slot.sessionId(), stage);
        }
    }

    boolean stagesNext(long session, long number) {
        Stage stage = bySession.isEmpty() ? null : bySession.get(session);
        return stage != null && stage.awaitsCalls() && number == stage.number + stage.received + 1;
    }

    /** Stages the {@linkplain #stagesNext next call}, which has no other destination than this partition. */
    void stage(Envelope call, ReplySlot slot) {
        Stage stage = requireNonNull(bySession.get(slot.sessionId()));
        if (call.system() != null || !stage.checkedIn.equals(now()) || !hasRoom()) {
            slot.answer(Outcome.BUSY);
            return;
        }
        CommandSlots slots = state.loggedRouting().slots();
        add(stage, new StagedCall(slot, call, new CommandSlots(slots.encoded().copy())));
        stage.received++;
        if (stage.isComplete()) {
            ReplySlot opening = requireNonNull(stage.unanswered);
            stage.unanswered = null;
            opening.answer(stage.checkedIn.outcome());
        }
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

    /** Sequences this partition's calls, if the command that has just been dispatched is the head of a series. */
    void sequenceCalls(MultiPartitionCommand head, SettleRule.Node headNode) {
        Series series = head.envelope().series();
        for (Series.Part part : series == null ? List.<Series.Part>of() : series.parts()) {
            // A stage is gone only if its client has given up the calls, or has lost its session.
            Stage stage = part.partition() == self ? bySession.get(part.session()) : null;
            if (stage != null
                    && stage.number == part.number()
                    && stage.isComplete()
                    && stage.caller.equals(head.invocation().caller())
                    && stage.checkedIn.equals(
                            new Series.Staged(state.placement().epoch(), part.build()))) {
                remove(part.session());
                for (StagedCall call : stage.calls) {
                    if (!call.slot().isForgotten()) {
                        state.loggedRouting()
                                .route(call.envelope(), call.slots(), () -> sequence(call, stage.caller, headNode));
                    }
                }
            }
        }
    }

    void save(Supplier<Encoder> records) {
        dropGivenUp();
        bySession.forEach((session, stage) -> {
            records.get()
                    .number(STAGE)
                    .number(session)
                    .number(stage.number)
                    .number(stage.expected)
                    .text(stage.caller)
                    .number(stage.checkedIn.epoch())
                    .number(stage.checkedIn.build())
                    .number(stage.received);
            stage.calls.forEach(call -> records.get()
                    .number(CALL)
                    .number(session)
                    .number(call.slot().number())
                    .text(call.envelope().type())
                    .bytes(call.envelope().body())
                    .bytes(call.slots().encoded()));
        });
    }

    /** Call after the sessions are loaded. */
    void load(Decoder in) {
        int kind = in.upTo(CALL);
        long session = in.number();
        long number = in.number();
        ReplySlot slot = state.sessions().find(session, number);
        if (kind == STAGE) {
            Stage stage = new Stage(
                    number, in.upTo(Series.MAX_CALLS), in.text(), new Series.Staged(in.number(), in.number()));
            stage.received = in.upTo(stage.expected);
            stage.unanswered = stage.isComplete() ? null : slot;
            add(session, stage);
            return;
        }
        Stage stage = bySession.get(session);
        if (stage == null || slot == null) {
            throw new MalformedException("a staged call has no stage, or is not in its session");
        }
        Envelope call = Envelope.read(in.text(), in.bytes().copy());
        add(stage, new StagedCall(slot, call, new CommandSlots(in.bytes().copy())));
    }

    private void sequence(StagedCall call, String caller, SettleRule.Node headNode) {
        ReplySlot slot = call.slot();
        Invocation invocation = new Invocation(
                call.envelope(),
                state.sessions().nowMillis(),
                Invocation.seedOf(self, slot.sessionId(), slot.number()),
                caller,
                state.isStoreFull() ? Set.of(self) : Set.of());
        CommandTask task = CommandTask.local(state.dispatcher().taskContext(), state.placement(), invocation, slot);
        settleRule.addLocalBehind(headNode, task);
        state.dispatcher().dispatch(task);
    }

    private Series.Staged now() {
        return new Series.Staged(state.placement().epoch(), state.activeBuild().id());
    }

    private boolean hasRoom() {
        if (size >= maxSize || bytes >= MAX_BYTES) {
            dropGivenUp();
        }
        return size < maxSize && bytes < MAX_BYTES;
    }

    private void dropGivenUp() {
        size = 0;
        bytes = 0;
        bySession
                .values()
                .forEach(stage -> stage.calls.removeIf(call -> call.slot().isForgotten()));
        bySession.values().removeIf(stage -> stage.isComplete() ? stage.calls.isEmpty() : !stage.awaitsCalls());
        for (Stage stage : bySession.values()) {
            stage.bytes = stage.calls.stream()
                    .mapToLong(call -> call.envelope().size())
                    .sum();
            size += 1 + stage.calls.size();
            bytes += stage.bytes;
        }
    }

    private void add(long session, Stage stage) {
        bySession.put(session, stage);
        size++;
    }

    private void add(Stage stage, StagedCall call) {
        int callBytes = call.envelope().size();
        stage.calls.add(call);
        stage.bytes += callBytes;
        size++;
        bytes += callBytes;
    }

    private void remove(long session) {
        Stage stage = bySession.remove(session);
        if (stage != null) {
            size -= 1 + stage.calls.size();
            bytes -= stage.bytes;
        }
    }
}
