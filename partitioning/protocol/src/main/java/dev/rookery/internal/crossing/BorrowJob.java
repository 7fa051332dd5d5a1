package dev.rookery.internal.crossing;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * DynaStar's execution at the target partition (Algorithm 3 of Le, Fynn, Eslahi-Kelorazi, Soulé and Pedone), which is the command's
 * coordinator. It alone runs the handler, on what the {@linkplain LendJob lenders} send, and gives each of them one completion.
 */
final class BorrowJob extends SharedJob {
    private final Footprint held;

    /** How many requests each lender has been sent. A run repeats those of the run before it. */
    private final Map<Integer, Integer> requested = new HashMap<>();

    private @Nullable Ahead ahead;
    private Inbox.@Nullable Key awaited;

    BorrowJob(Site site, Shared command, @Nullable Slot slot, Inbox inbox, Port port) {
        super(site, command, slot, inbox, port);
        this.held = ownPart();
    }

    @Override
    public Footprint footprint() {
        return held;
    }

    @Override
    protected Status attempt(Resumer resumer) {
        inbox.wake(resumer);
        if (inbox.count(Message.Subject.SHARE) < others.length
                || !mayExecute()
                || (awaited != null && inbox.get(awaited) == null && !isAborted())) {
            return Status.PARKED;
        }
        if (ahead == null) {
            ahead = new Ahead(site, placement(), command.envelope().footprint(), Map.of());
            for (int lender : others) {
                ahead.unpack(lender, requireNonNull(inbox.get(new Inbox.Key(lender, Message.Subject.SHARE))));
            }
        }
        BorrowView view = new BorrowView(site, placement(), localView(), ahead.values, others, this::ask);
        Outcome outcome = execute(view);
        awaited = view.missing();
        if (awaited != null) {
            view.undo();
            return Status.PARKED;
        }
        view.completions().forEach((lender, completion) -> send(lender, Message.Subject.SHARE, completion));
        return finish(outcome);
    }

    /** The request goes out even if its answer is here: the lender's other replicas need it in their log. */
    private @Nullable Bytes ask(Inbox.Key answer, Bytes request) {
        if (answer.subject() > requested.getOrDefault(answer.sender(), 0)) {
            StackGuard.requireRoom();
            requested.put(answer.sender(), answer.subject());
            send(answer.sender(), answer.subject(), request);
        }
        return inbox.get(answer);
    }
}
