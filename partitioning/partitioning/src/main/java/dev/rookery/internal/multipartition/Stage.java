package dev.rookery.internal.multipartition;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.placement.CommandSlots;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Series;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.session.SessionTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One partition's calls of a {@link Series}. They have the numbers after that of their stage command. */
final class Stage {
    /** The slot is null if a snapshot had none, because the client had given the call up. */
    record Call(@Nullable ReplySlot slot, Envelope envelope, CommandSlots slots) {
        boolean isGivenUp() {
            return slot == null || slot.isForgotten();
        }

        void write(Encoder out) {
            out.text(envelope.type()).bytes(envelope.body()).bytes(slots.encoded());
        }
    }

    final long session;
    final long number;
    final String caller;
    final Series.Staged checkedIn;
    final List<Call> calls = new ArrayList<>();

    private final int expected;

    /** The stage command's slot, until all calls have come. */
    private @Nullable ReplySlot unanswered;

    private long bytes;

    Stage(ReplySlot opening, int expected, String caller, Series.Staged checkedIn) {
        this(opening.sessionId(), opening.number(), expected, caller, checkedIn);
        this.unanswered = opening;
    }

    private Stage(long session, long number, int expected, String caller, Series.Staged checkedIn) {
        this.session = session;
        this.number = number;
        this.expected = expected;
        this.caller = caller;
        this.checkedIn = checkedIn;
    }

    /** Reads a stage without its calls. */
    static Stage read(Decoder in, SessionTable sessions) {
        Stage stage = new Stage(
                in.number(),
                in.number(),
                in.upTo(Series.MAX_CALLS),
                in.text(),
                new Series.Staged(in.number(), in.number()));
        stage.unanswered = in.flag() ? null : sessions.find(stage.session, stage.number);
        return stage;
    }

    void write(Encoder out) {
        out.number(session)
                .number(number)
                .number(expected)
                .text(caller)
                .number(checkedIn.epoch())
                .number(checkedIn.build())
                .flag(isComplete());
    }

    Call readCall(Decoder in, SessionTable sessions) {
        return new Call(
                sessions.find(session, nextNumber()),
                Envelope.read(in.text(), in.bytes().copy()),
                new CommandSlots(in.bytes().copy()));
    }

    /** Adds the next call, and answers the stage command after the last. */
    void add(Call call) {
        calls.add(call);
        bytes += call.envelope().size();
        ReplySlot opening = unanswered;
        if (opening != null && isComplete()) {
            unanswered = null;
            opening.answer(checkedIn.outcome());
        }
    }

    long nextNumber() {
        return number + calls.size() + 1;
    }

    long bytes() {
        return bytes;
    }

    boolean isComplete() {
        return calls.size() == expected;
    }

    boolean awaitsCalls() {
        return unanswered != null && !unanswered.isForgotten();
    }

    /** Whether the client still waits for the stage command, or for every call. Once false, it stays false. */
    boolean isWanted() {
        return isComplete() ? calls.stream().noneMatch(Call::isGivenUp) : awaitsCalls();
    }
}
