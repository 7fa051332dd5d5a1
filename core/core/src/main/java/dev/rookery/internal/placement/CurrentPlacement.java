package dev.rookery.internal.placement;

import dev.rookery.internal.connection.AddressBook;

/**
 * The placement that a partition's sequencer has reached. Only the loop may use it; a task keeps the placement that was
 * current when it got its sequence number.
 */
public final class CurrentPlacement {
    private final AddressBook book;
    private final Runnable onLayout;
    private Placement placement;
    private volatile boolean checksSlots;

    /** @param onLayout runs when partitions have been added or removed */
    public CurrentPlacement(Placement initial, AddressBook book, Runnable onLayout) {
        this.placement = initial;
        this.checksSlots = initial.checksSlots();
        this.book = book;
        this.onLayout = onLayout;
    }

    public Placement get() {
        return placement;
    }

    /** As {@link Placement#checksSlots}, for any thread. */
    public boolean checksSlots() {
        return checksSlots;
    }

    public void enter(Placement next) {
        boolean layoutChanged = !next.layout().equals(placement.layout());
        placement = next;
        checksSlots = next.checksSlots();
        if (layoutChanged) {
            book.introduce(next.addedNodes());
            book.learn(next.layout());
            onLayout.run();
        }
    }
}
