package dev.rookery.internal.crossing;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Genepi's independent command, or an audit: each destination runs its own steps and waits for no objects. The others
 * send their results to the coordinator, which has freed its keys by the time it puts them together.
 */
final class IndependentJob extends SharedJob {
    private final int self;
    private final int coordinator;
    private final Footprint held;

    IndependentJob(Site site, Shared command, @Nullable Slot slot, Inbox inbox, Port port) {
        super(site, command, slot, inbox, port);
        this.self = site.self().partition();
        this.coordinator = command.coordinator();
        this.held = ownPart();
    }

    @Override
    public Footprint footprint() {
        return held;
    }

    @Override
    protected Status attempt(Resumer resumer) {
        if (!mayExecute()) {
            inbox.wake(resumer);
            if (!mayExecute()) {
                return Status.PARKED;
            }
        }
        Outcome share = executeSteps(key -> {
            int owner = placement().owner(key);
            return owner == self || (owner == Placement.EVERYWHERE && self == coordinator);
        });
        if (self != coordinator) {
            Encoder out = new Encoder();
            share.write(out);
            send(coordinator, Message.Subject.SHARE, out.done());
        }
        return finish(share);
    }

    @Override
    boolean tryConclude(Resumer again) {
        if (self != coordinator) {
            return true;
        }
        if (inbox.count(Message.Subject.SHARE) < others.length || !sessionHasRoom(again)) {
            return false;
        }
        amend(own -> {
            List<Outcome.Part> parts = new ArrayList<>();
            for (int partition : command.destinations().stream().toArray()) {
                Outcome share = partition == self
                        ? own
                        : Outcome.read(new Decoder(
                                requireNonNull(inbox.get(new Inbox.Key(partition, Message.Subject.SHARE)))));
                if (share.kind() != Outcome.Kind.PARTS) {
                    return share;
                }
                parts.addAll(share.parts());
            }
            return Outcome.of(parts, site.service().maxValueBytes());
        });
        return true;
    }
}
