package dev.rookery.internal.crossing;

import dev.rookery.internal.replica.Job;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Outcome;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * S-SMR's execution of a command with several destinations (Algorithm 1 of Bezerra, Pedone and van Renesse): each runs
 * all of it, and sends the others its own objects.
 *
 * <p>It first runs when all earlier commands that conflict with it are done, and then signals. It is not done until
 * every other destination has signalled too. So whatever is done is settled, and no result that depends on it can leave
 * before it has its place everywhere. While it waits it is parked, and holds no thread.
 */
final class ExchangeJob extends Job {
    /** What a job needs of the loop. */
    interface Port {
        /** For any thread. */
        void send(Message.Value value);

        /** On the loop, once the job has finished. */
        void retire(ExchangeJob job);
    }

    final Shared command;
    final Inbox inbox;
    final int[] others;

    private final Site site;
    private final Port port;
    private final Map<Place, Bytes> ahead = new HashMap<>();
    private boolean signalled;
    private int signalsSeen;
    private int touchesSent;
    private Inbox.@Nullable Key awaited;

    ExchangeJob(Site site, Shared command, @Nullable Slot slot, Inbox inbox, Port port) {
        super(site, command.invocation(), slot);
        this.site = site;
        this.command = command;
        this.inbox = inbox;
        this.others = command.others(site.self().partition());
        this.port = port;
    }

    @Override
    public Status run(Resumer resumer) {
        if (!signalled) {
            signalled = true;
            inbox.wake(resumer);
            Bytes own = Ahead.pack(site, footprint());
            Ahead.unpack(own, ahead);
            send(Message.Subject.AHEAD, own);
        }
        for (; signalsSeen < others.length; signalsSeen++) {
            Bytes theirs = inbox.get(new Inbox.Key(others[signalsSeen], Message.Subject.AHEAD));
            if (theirs == null) {
                return Status.PARKED;
            }
            Ahead.unpack(theirs, ahead);
        }
        if (awaited != null && inbox.get(awaited) == null) {
            return Status.PARKED;
        }
        ExchangeView view = new ExchangeView(site, localView(), ahead, inbox, this::sendTouched);
        Outcome outcome = execute(view);
        awaited = view.missing();
        return awaited == null ? finish(outcome) : Status.PARKED;
    }

    @Override
    protected void retire() {
        port.retire(this);
    }

    /** A run repeats the touches of the run before it. */
    private void sendTouched(int touch, Bytes content) {
        if (touch > touchesSent) {
            touchesSent = touch;
            send(touch, content);
        }
    }

    private void send(int touch, Bytes content) {
        port.send(new Message.Value(new Message.Subject(command.id(), touch), content));
    }
}
