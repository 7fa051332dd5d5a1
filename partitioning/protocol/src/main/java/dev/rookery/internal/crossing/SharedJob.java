package dev.rookery.internal.crossing;

import dev.rookery.Settling;
import dev.rookery.internal.replica.Job;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Allowance;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.scheduling.Footprint;
import org.jspecify.annotations.Nullable;

/** This partition's part in a command with several destinations. While it waits it is parked, and holds no thread. */
abstract class SharedJob extends Job {
    /** What a job needs of the loop. */
    interface Port {
        /** For any thread. */
        void send(int[] partitions, Message.Value value);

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

    @Override
    public final boolean isShared() {
        return true;
    }

    /** The part of the command's footprint that is here. A conflict on any other key is for its owner to keep. */
    final Footprint ownPart() {
        Footprint whole = command.envelope().footprint();
        return whole.coversEverything()
                ? whole
                : Footprint.of(whole.entries().stream()
                        .filter(entry -> placement().holds(site.self().partition(), entry.key()))
                        .toArray(Footprint.Entry[]::new));
    }

    /** Whether every other destination has signalled the command. */
    final boolean isSignalled() {
        return inbox.count(Message.Subject.SIGNAL) == others.length;
    }

    /** Completes the outcome with what other partitions send for it, if that has come. For the loop, after the last run. */
    boolean tryConclude(Resumer again) {
        return true;
    }

    final boolean mayExecute() {
        return site.config().settling() == Settling.DELAYED_REPLY || isSignalled();
    }

    final void send(int partition, int subject, Bytes content) {
        send(new int[] {partition}, subject, content);
    }

    final void send(int[] partitions, int subject, Bytes content) {
        charge(content);
        port.send(partitions, new Message.Value(new Message.Subject(command.id(), subject), content));
    }

    /** Not yet: what it has sent counts until that is acknowledged. */
    @Override
    protected final void free(Allowance charged) {}

    @Override
    protected final void ran() {
        port.ran(this);
    }
}
