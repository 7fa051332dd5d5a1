package dev.rookery.internal.placement;

import dev.rookery.internal.connection.AddressBook;

/** The placement as far as a partition's sequencer has come. For the loop; a job has the one of its own place. */
public final class CurrentPlacement {
    private final AddressBook book;
    private final Runnable onLayout;
    private Placement placement;

    /** @param onLayout hears when partitions have come or gone */
    public CurrentPlacement(Placement initial, AddressBook book, Runnable onLayout) {
        this.placement = initial;
        this.book = book;
        this.onLayout = onLayout;
    }

    public Placement get() {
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
