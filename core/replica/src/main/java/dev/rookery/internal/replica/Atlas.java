package dev.rookery.internal.replica;

import dev.rookery.internal.net.AddressBook;
import dev.rookery.internal.placement.Placement;

/** The placement as far as a partition's sequencer has come. For the loop; a job has the one of its own place. */
public final class Atlas {
    private final AddressBook book;
    private final Runnable onLayout;
    private Placement placement;

    /** @param onLayout hears when partitions have come or gone */
    Atlas(Placement initial, AddressBook book, Runnable onLayout) {
        this.placement = initial;
        this.book = book;
        this.onLayout = onLayout;
    }

    public Placement placement() {
        return placement;
    }

    public void enter(Placement next) {
        boolean news = !next.layout().equals(placement.layout());
        placement = next;
        if (news) {
            book.introduce(next.newcomers());
            book.learn(next.layout());
            onLayout.run();
        }
    }
}
