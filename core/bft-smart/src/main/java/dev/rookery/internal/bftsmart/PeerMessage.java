package dev.rookery.internal.bftsmart;

import java.util.List;

/** A message between replicas. Any message may be lost; the messages that arrive on one link keep their order. */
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

    /**
     * Asks for the decisions from a position on. If that position has been discarded and {@code maySkip} is set, asks
     * for later ones.
     */
    record Fetch(long position, boolean maySkip) implements PeerMessage {}

    record Decided(long position, byte[] value) implements PeerMessage {}

    /** Ends the answer to a {@link Fetch}. */
    record Fetched() implements PeerMessage {}

    /** The heartbeat. It is also sent at once when the {@link RegencyStatus} changes. */
    record Status(RegencyStatus regencyStatus, Progress progress) implements PeerMessage {}

    /**
     * A replica's role in the group.
     *
     * @param incarnation distinguishes this start of the replica from its other starts
     * @param initialMembers the incarnations of the log's initial members; empty if this replica knows of no log
     * @param member whether the replica may vote
     * @param awaited the position that it must see decided to become a member, or 0
     * @param regency the latest regency that it has entered; it votes in no earlier one
     * @param nextRegency the regency that it asks for, if higher. This replaces the library's STOP, and cannot be lost
     *     since every heartbeat repeats it
     * @param synced whether the leader of its regency has opened that regency with a SYNC
     * @param leading whether it is that leader, and a quorum is in its regency
     * @param suspectsLeader whether it wants that leader replaced
     * @param graceTicks for how long it asks the leader to retain the log after the snapshot that it is installing, or
     *     0
     * @param fit whether it could do a leader's work
     */
    record RegencyStatus(
            long incarnation,
            List<Long> initialMembers,
            boolean member,
            long awaited,
            int regency,
            int nextRegency,
            boolean synced,
            boolean leading,
            boolean suspectsLeader,
            int graceTicks,
            boolean fit) {}

    /**
     * How far a replica's log reaches.
     *
     * @param first the oldest decision that it can send to a peer
     * @param last its latest decision, or 0
     * @param delivered the last position delivered to its host, or 0 while the host needs a snapshot
     * @param voted whether it has voted on the position after {@code last}, in its regency
     */
    record Progress(long first, long last, long delivered, boolean voted) {}
}
