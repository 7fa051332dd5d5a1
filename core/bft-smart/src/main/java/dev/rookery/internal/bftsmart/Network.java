package dev.rookery.internal.bftsmart;

/** The way to the other replicas. */
interface Network {
    /** Queues a message without waiting. Returns false if it was dropped: the peer is away, or far behind in reading. */
    boolean send(int peer, Message message);

    /** Hears from a network. */
    interface Listener {
        void connected(int peer);

        void received(int peer, Message message);

        /** The link broke or fell silent. Nothing more arrives from it. */
        void disconnected(int peer);
    }
}
