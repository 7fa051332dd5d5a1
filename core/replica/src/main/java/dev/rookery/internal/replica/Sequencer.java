package dev.rookery.internal.replica;

import dev.rookery.internal.session.Session;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Requests;
import dev.rookery.internal.wire.Text;
import org.jspecify.annotations.Nullable;

/** Turns the log into the partition's command order. All that it decides follows from the log alone. */
final class Sequencer {
    /** What a leader learns from its own log. */
    interface Observer {
        void batchRead(long id);

        void attached(long token, @Nullable Session session);
    }

    private final Site site;
    private final Sessions sessions;
    private final Limits limits;
    private final Crossing crossing;
    private final Observer observer;

    Sequencer(Site site, Crossing crossing, Observer observer) {
        this.site = site;
        this.sessions = site.sessions();
        this.limits = site.limits();
        this.crossing = crossing;
        this.observer = observer;
    }

    void read(byte[] entry) {
        Batch batch = Batch.read(entry);
        observer.batchRead(batch.id());
        sessions.advance(batch.stampMillis(), batch.renews());
        for (LogRecord record : batch.records()) {
            if (record instanceof LogRecord.Submit submit) {
                submit(submit);
            } else if (record instanceof LogRecord.Post post) {
                crossing.logged(post.from(), post.messages());
            } else if (record instanceof LogRecord.Attach attach) {
                observer.attached(
                        attach.token(),
                        attach.session() == Frame.Attach.NEW ? sessions.open() : sessions.touch(attach.session()));
            } else if (record instanceof LogRecord.Detach detach) {
                sessions.close(detach.session());
            }
        }
    }

    private void submit(LogRecord.Submit submit) {
        Session session = sessions.touch(submit.session());
        if (session == null) {
            return;
        }
        Requests requests = submit.requests();
        session.acknowledge(requests.acknowledged(), requests.stillOpen());
        try {
            requests.forEach((number, type, body) -> {
                Slot slot = session.accept(number);
                if (slot != null) {
                    sequence(slot, requests.types().get(type), (submit.unknownTypes() >>> type & 1) == 0, body);
                }
            });
        } catch (MalformedException brokenClient) {
            sessions.close(session.id());
        }
    }

    private void sequence(Slot slot, String type, boolean known, Bytes body) {
        String refusal = known
                ? limits.refusal(body.length())
                : "The service has no command " + Text.quote(type) + "; declare it in the service's constructor.";
        if (refusal != null) {
            slot.answer(Outcome.refused(refusal));
            return;
        }
        Envelope envelope;
        try {
            // A copy, so that a command that waits does not keep its whole batch in memory.
            envelope = Envelope.read(type, body.copy());
        } catch (MalformedException e) {
            slot.answer(Outcome.refused("The command's footprint cannot be decoded: " + e.getMessage() + "."));
            return;
        }
        long seed = (slot.sessionId() * 0x9E3779B97F4A7C15L + slot.number())
                        * site.config().partitions()
                + site.self().partition();
        crossing.sequence(new Invocation(envelope, sessions.nowMillis(), seed), slot);
    }
}
