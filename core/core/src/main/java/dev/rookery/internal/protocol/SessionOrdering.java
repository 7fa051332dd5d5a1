package dev.rookery.internal.protocol;

/** Whether a command keeps its turn among those of its client. The order is part of the wire format. */
public enum SessionOrdering {
    ANY,
    /** Of a client in ordered mode that has no other command open. */
    FIRST,
    /** It must run after the command numbered just before it, or not at all. */
    NEXT
}
