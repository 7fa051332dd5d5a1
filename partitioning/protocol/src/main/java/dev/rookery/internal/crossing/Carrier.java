package dev.rookery.internal.crossing;

/** Takes a {@link Channel}'s messages and acknowledgements to the other partition. */
interface Carrier {
    /** The channel has kept messages from before. */
    default void connect() {}

    void carry(Message message);

    void acknowledgeUpTo(long number);

    void acknowledge(Message.Subject subject);

    void refused(String reason);

    default void close() {}
}
