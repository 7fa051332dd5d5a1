package dev.rookery.internal.volery.wire;

/** What can happen to a node. */
public enum EventType {
    CREATED(1),
    DELETED(2),
    DATA_CHANGED(3),
    CHILDREN_CHANGED(4);

    public final int number;

    EventType(int number) {
        this.number = number;
    }

    public static EventType of(int number) {
        return values()[number - 1];
    }
}
