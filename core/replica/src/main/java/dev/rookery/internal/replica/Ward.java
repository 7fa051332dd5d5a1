package dev.rookery.internal.replica;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.session.Session;
import dev.rookery.internal.snapshot.Image;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Requests;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a {@link Warden} may do with one copy of a partition. */
public final class Ward {
    private final Site site;
    private final Sequencer sequencer;
    private final Crossing crossing;
    private final Cuts cuts;

    Ward(Site site, Sequencer sequencer, Crossing crossing, Cuts cuts) {
        this.site = site;
        this.sequencer = sequencer;
        this.crossing = crossing;
        this.cuts = cuts;
    }

    public Site site() {
        return site;
    }

    public Crossing crossing() {
        return crossing;
    }

    /** How many more commands should be logged now. */
    public int room() {
        return site.dispatcher().hasRoom() ? site.environment().capacity() / 4 : 0;
    }

    /** An entry begins. A stamp that goes back counts for nothing, or stamps that go to and fro would age the sessions. */
    public void advance(long stampMillis) {
        sequencer.advance(Math.max(stampMillis, site.sessions().nowMillis()), false);
    }

    /** No leader is trusted with verdicts, so each replica finds them itself. The library's own commands count as unknown. */
    public void submit(long session, Requests requests) {
        long unknown = 0;
        for (int i = 0; i < requests.types().size(); i++) {
            String type = requests.types().get(i);
            unknown |= site.service().knows(type) && !Service.isUpkeep(type) ? 0 : 1L << i;
        }
        LogRecord.Submit submit = new LogRecord.Submit(session, unknown, requests);
        try {
            requests.forEach((index, number, type, turn, body) -> submit.unreadable()
                    .set(
                            index,
                            (submit.unknownTypes() & (1L << type)) == 0
                                    && site.limits().refusal(body.length()) == null
                                    && CommandScreen.whyUnreadable(
                                                    site, requests.types().get(type), body)
                                            != null));
        } catch (MalformedException brokenClient) {
            // The sequencer ends its session at the same command.
        }
        sequencer.read(submit);
    }

    public void fire(Bytes body) {
        sequencer.read(new LogRecord.Fire(0, body));
    }

    /** Tells a client that it has the session, and sends it the outcomes. */
    public void attach(Connection connection, Session session) {
        Outbox outbox = new Outbox(site, connection);
        Session.Recipient recipient = new Session.Recipient() {
            @Override
            public void reply(long number, Outcome outcome) {
                outbox.reply(number, outcome);
            }

            @Override
            public void event(long subscription, long id, Bytes event) {
                throw new IllegalStateException("No session has a subscription.");
            }

            @Override
            public void expired() {
                outbox.flush();
                connection.finish(new Frame.Expired());
            }

            @Override
            public void replaced() {
                connection.close();
            }
        };
        connection.onEnd(() -> session.detach(recipient));
        connection.send(new Frame.Accepted(session.id(), site.limits().maxCommandBytes(), false, Founding.NONE));
        session.attach(recipient);
    }

    /**
     * Begins a cut between two entries, as soon as no other is under way.
     *
     * @param end hears why it has failed, or null
     */
    public void cut(Connection asker, Function<Checkpoint, Image> begin, Consumer<@Nullable String> end) {
        cuts.request(new Cuts.Taker() {
            @Override
            public boolean isWaiting() {
                return asker.isOpen();
            }

            @Override
            public Image begin(Checkpoint at) {
                return begin.apply(at);
            }

            @Override
            public void taken() {
                end.accept(null);
            }

            @Override
            public void failed(String why) {
                end.accept(why);
            }
        });
    }
}
