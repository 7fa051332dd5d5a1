package dev.rookery.internal.crossing;

import dev.rookery.internal.replica.Site;
import dev.rookery.internal.state.LocalView;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source partition's part in a command that another {@linkplain BorrowJob borrows} for. It sends the objects that the footprint
 * names, answers requests for more, and keeps its keys until the completion brings what was written. Its objects never leave it, so
 * a crash anywhere loses nothing.
 */
final class LendJob extends SharedJob {
    private final int borrower;
    private final Footprint held;
    private @Nullable LocalView view;
    private int answered;

    LendJob(Site site, Shared command, Inbox inbox, Port port) {
        super(site, command, null, inbox, port);
        this.borrower = command.coordinator();
        this.held = ownPart();
    }

    @Override
    public Footprint footprint() {
        return held;
    }

    @Override
    protected Status attempt(Resumer resumer) {
        if (view == null) {
            view = localView();
            inbox.wake(resumer);
            Ahead ahead = new Ahead(site, placement(), held, Map.of());
            ahead.gather();
            send(borrower, Message.Subject.SHARE, ahead.pack(borrower));
        }
        for (Bytes request = received(answered + 1); request != null; request = received(answered + 1)) {
            send(borrower, Message.Subject.SHARE + ++answered, Loan.answer(request, site.service(), view));
        }
        Bytes completion = received(0);
        // Any replica may have to send an answer again, so each makes them all.
        if (completion == null || Loan.requests(completion) > answered) {
            return Status.PARKED;
        }
        Loan.complete(completion, site.service(), view);
        return finish(Outcome.NOTHING);
    }

    private @Nullable Bytes received(int request) {
        return inbox.get(new Inbox.Key(borrower, Message.Subject.SHARE + request));
    }
}
