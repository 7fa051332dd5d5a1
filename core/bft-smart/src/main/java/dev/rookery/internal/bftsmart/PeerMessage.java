package dev.rookery.internal.bftsmart;

import java.util.List;

/** What replicas tell each other. Any message may be lost; those that arrive on one link keep their order. */
// Arrays are shared, never copied or compared: they are the entries themselves.
@SuppressWarnings("ArrayRecordComponent")
sealed interface PeerMessage {
    /** The library's PROPOSE. */
    record Propose(long position, int regency, byte[] value) implements PeerMessage {}

    /** The library's ACCEPT: a vote. */
    record Accept(long position, int regency, byte[] digest) implements PeerMessage {}

    /** The library's STOPDATA: what a replica tells the leader of a new regency. */
    record StopData(int regency, byte[] payload) implements PeerMessage {}

    /** The library's SYNC, with which a new leader opens its regency. */
    record Sync(int regency, byte[] payload) implements PeerMessage {}

    /** Asks for decisions from a position on or, if that one is gone and the asker may skip, for later ones. */
    record Fetch(long position, boolean maySkip) implements PeerMessage {}

    record Decided(long position, byte[] value) implements PeerMessage {}

    /** Ends the answer to a {@link Fetch}. */
    record Fetched() implements PeerMessage {}

    /** The heartbeat, also sent at once when the stance changes. */
    record Status(RegencyStatus stance, Progress progress) implements PeerMessage {}

    /**
     * A replica's part in the group.
     *
     * @param incarnation tells this start of the replica from its others
     * @param founders the incarnations that began the log; empty if this one knows of no log
     * @param member whether it may vote
     * @param awaited the position that it must see decided to become a member, or 0
     * @param regency the latest that it has entered; it votes in no earlier one
     * @param nextRegency the one that it asks for, if higher. This stands for the library's STOP, and is never lost
     * @param synced whether the leader of its regency has opened it
     * @param leading whether it is that leader, with a quorum behind it
     * @param suspicious whether it would have that leader replaced
     * @param graceTicks how long it asks the leader to keep the log from outrunning its snapshot, or 0
     * @param fit whether it could do a leader's work
     */
    record RegencyStatus(
            long incarnation,
            List<Long> founders,
            boolean member,
            long awaited,
            int regency,
            int nextRegency,
            boolean synced,
            boolean leading,
            boolean suspicious,
            int graceTicks,
            boolean fit) {}

    /**
     * How far a replica has come.
     *
     * @param first the oldest decision that it can pass on
     * @param last its latest decision, or 0
     * @param delivered where its host stands, or 0 while that needs a snapshot
     * @param voted whether it has voted on the position after {@code last}, in its regency
     */
    record Progress(long first, long last, long delivered, boolean voted) {}
}
