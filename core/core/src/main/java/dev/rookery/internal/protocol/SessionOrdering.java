package dev.rookery.internal.protocol;

/** Whether a command must run in the order in which its client sent it. The order is part of the wire format. */
public enum SessionOrdering {
    ANY,
    /** The command of a client in ordered mode that has no other command open. */
    FIRST,
    /** The command must run after the command numbered just before it, or not at all. */
    NEXT
}
