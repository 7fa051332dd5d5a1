package dev.rookery.internal.bftsmart;

/** The way to the other replicas. */
interface MessageSender {
    /** Queues a message without waiting. Returns false if it was dropped: the peer is away, or far behind in reading. */
    boolean send(int peer, PeerMessage message);

    /** Hears from a network. */
    interface Listener {
        void connected(int peer);

        void received(int peer, PeerMessage message);

        /** The link broke or fell silent. Nothing more arrives from it. */
        void disconnected(int peer);
    }
}
