package dev.rookery.internal.crossing;

import dev.rookery.Settling;
import dev.rookery.internal.replica.Job;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Allowance;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.wire.Bytes;
import org.jspecify.annotations.Nullable;

/** This partition's part in a command with several destinations. While it waits it is parked, and holds no thread. */
abstract class SharedJob extends Job {
    /** What a job needs of the loop. */
    interface Port {
        /** For any thread, as is the allowance, which bounds what is sent until its receivers are done with it. */
        void send(int[] partitions, Message.Value value);

        Allowance allowance();

        /** On the loop, after the job's last run. */
        void ran(SharedJob job);
    }

    final Shared command;
    final int[] others;
    final Inbox inbox;

    private final Port port;

    SharedJob(Site site, Shared command, @Nullable Slot slot, Inbox inbox, Port port) {
        super(site, command.invocation(), slot);
        this.command = command;
        this.others = command.others(site.self().partition());
        this.inbox = inbox;
        this.port = port;
    }

    /** Whether every other destination has signalled the command. */
    final boolean isSignalled() {
        return inbox.count(Message.Subject.SIGNAL) == others.length;
    }

    /** Completes the outcome with what other partitions send for it, if that has come. For the loop, after the last run. */
    boolean tryConclude() {
        return true;
    }

    final boolean mayExecute() {
        return site.config().settling() == Settling.DELAYED_REPLY || isSignalled();
    }

    final void send(int[] partitions, int subject, Bytes content) {
        if (port.allowance().isLarge(content)) {
            port.allowance().charge(place(), content);
        }
        port.send(partitions, new Message.Value(new Message.Subject(command.id(), subject), content));
    }

    @Override
    protected final boolean hasRoom(Resumer resumer) {
        return super.hasRoom(resumer) && port.allowance().admits(place(), resumer);
    }

    @Override
    protected final void ran() {
        port.ran(this);
    }
}
