package dev.rookery.internal.bftsmart;

/** Sends messages to the other replicas. */
interface MessageSender {
    /**
     * Queues a message without blocking. Returns false if it was dropped, because the peer has no link or its send
     * queue is full.
     */
    boolean send(int peer, PeerMessage message);

    /** Gets the network's events. */
    interface Listener {
        void connected(int peer);

        void received(int peer, PeerMessage message);

        /** The link broke or timed out. No more messages arrive on it. */
        void disconnected(int peer);
    }
}
