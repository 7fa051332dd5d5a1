package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.replica.ByzantineReplicaPort;
import dev.rookery.internal.routing.ChannelStateView;
import dev.rookery.internal.transport.PeerIdentity;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The requests and attested messages that wait to be logged. Every replica has a pool, so that any replica can lead,
 * and so that followers notice a leader that omits a record. A dropped record is resent by whoever waits for its
 * effect.
 */
final class RequestPool {
    /** The quota of each sending replica, and of all clients together. */
    private static final long QUOTA_BYTES = 64 << 20;

    private static final int OVERHEAD_BYTES = 512;
    private static final int MAX_RECENT = 65_536;

    /**
     * The longest time in the pool. It removes a message that lacks attestations, a record that stays out of order, and
     * a record that the peers refuse, as they do once its certificate has expired. An attester resends sooner than
     * this.
     */
    private static final int MAX_AGE_TICKS = 12 * ByzantineConsensus.TICKS_PER_TIMEOUT;

    /**
     * How long the leader has omitted records that it could log: the oldest record since it became the oldest, and the
     * longest total wait of any record.
     */
    record Omission(int ticksAtHead, int totalTicks) {}

    private static final class Waiting {
        final Map<PeerIdentity, Long> charges = new HashMap<>(4);
        final Map<Node, SignedMessage> attestations = new LinkedHashMap<>(4);

        @Nullable
        SignedMessage request;

        @Nullable
        AttestedMessage message;

        @Nullable
        SignedRecord item;

        int ageTicks;
        int ticksLeftOut;
        int ticksAtHead;
    }

    private final ByzantineReplicaPort port;
    private final @Nullable ChannelStateView channelState;
    private final ProofVerifier verifier;

    private final Map<ByteSlice, Waiting> unproven = new HashMap<>();

    /** Oldest first. */
    private final Map<ByteSlice, Waiting> proven = new LinkedHashMap<>();

    /**
     * The tick at which each record was logged. A copy within one leader timeout is a late duplicate; a later copy
     * means that its sender has missed the reply.
     */
    private final Map<ByteSlice, Long> recent = new LinkedHashMap<>();

    private final Map<PeerIdentity, Long> used = new HashMap<>();
    private long ticks;

    RequestPool(ByzantineReplicaPort port, @Nullable ChannelStateView channelState, ProofVerifier verifier) {
        this.port = port;
        this.channelState = channelState;
        this.verifier = verifier;
    }

    boolean isEmpty() {
        return proven.isEmpty();
    }

    /**
     * Keeps the records that are new and correctly signed. A {@link MalformedException} means that the sender has
     * passed on a forgery.
     */
    void add(PeerIdentity sender, SignedBatch batch) {
        PeerIdentity account = sender.role() == PeerIdentity.Role.REPLICA ? sender : PeerIdentity.UNKNOWN;
        for (SignedMessage request : batch.requests()) {
            ByteSlice key = SignedRecord.keyOf(request);
            if (isWanted(key, account)) {
                verifier.checkRequest(request);
                Waiting waiting = new Waiting();
                waiting.request = request;
                waiting.item = SignedRecord.of(request, port);
                charge(waiting, account, request.size());
                proven.put(key, waiting);
            }
        }
        Map<ByteSlice, Map<Node, SignedMessage>> attestations = verifier.attestationsByMessage(batch);
        for (AttestedMessage message : batch.messages()) {
            ByteSlice key = message.hash();
            attestations.getOrDefault(key, Map.of()).forEach((attester, attestation) -> {
                if (attester.partition() == message.from() && isWanted(key, account)) {
                    verifier.checkSignature(attestation);
                    add(key, message, attester, attestation, account);
                }
            });
        }
    }

    /** The oldest records that are next in their senders' order, as far as there is room. */
    SignedBatch select(long nowMillis) {
        List<SignedMessage> requests = new ArrayList<>();
        Set<SignedMessage> attestations = Collections.newSetFromMap(new IdentityHashMap<>());
        List<AttestedMessage> attestedMessages = new ArrayList<>();
        Map<Object, Long> marks = marks(nowMillis);
        int room = port.room();
        long bytes = 0;
        for (Waiting waiting : proven.values()) {
            if (bytes >= SizeLimits.BATCH_TARGET_BYTES
                    || requests.size() + attestations.size() + SizeLimits.MAX_REPLICAS > SignedBatch.MAX_SIGNED) {
                break;
            }
            SignedRecord item = requireNonNull(waiting.item);
            if ((room <= 0 && item.commands() > 0) || !item.advanceIfInOrder(marks)) {
                continue;
            }
            room -= item.commands();
            if (waiting.request != null) {
                requests.add(waiting.request);
                bytes += waiting.request.size();
            } else if (waiting.message != null) {
                attestedMessages.add(waiting.message);
                bytes += waiting.message.content().length() + 8;
                for (SignedMessage attestation : waiting.attestations.values()) {
                    bytes += attestations.add(attestation) ? attestation.size() : 0;
                }
            }
        }
        return new SignedBatch(requests, List.copyOf(attestations), attestedMessages);
    }

    void logged(ByteSlice key) {
        release(unproven.remove(key));
        release(proven.remove(key));
        recent.remove(key);
        recent.put(key, ticks);
        if (recent.size() > MAX_RECENT) {
            recent.remove(recent.keySet().iterator().next());
        }
    }

    /** Ages the waiting records, and drops those that have expired. */
    Omission tick(long nowMillis) {
        ticks++;
        recent.values().removeIf(at -> ticks - at > ByzantineConsensus.TICKS_PER_TIMEOUT);
        unproven.values().removeIf(this::expires);
        proven.values().removeIf(this::expires);
        Map<Object, Long> marks = marks(nowMillis);
        int ticksAtHead = 0;
        int totalTicks = 0;
        for (Waiting waiting : proven.values()) {
            SignedRecord item = requireNonNull(waiting.item);
            if ((port.room() > 0 || item.commands() == 0) && item.advanceIfInOrder(marks)) {
                ticksAtHead = ticksAtHead == 0 ? ++waiting.ticksAtHead : ticksAtHead;
                totalTicks = Math.max(totalTicks, ++waiting.ticksLeftOut);
            }
        }
        return new Omission(ticksAtHead, totalTicks);
    }

    /** Resets the omission counters, for when the leader changes, is suspected, is unknown or is this replica. */
    void resetOmission() {
        for (Waiting waiting : proven.values()) {
            waiting.ticksAtHead = 0;
            waiting.ticksLeftOut = 0;
        }
    }

    private void add(
            ByteSlice key, AttestedMessage message, Node attester, SignedMessage attestation, PeerIdentity account) {
        Waiting waiting = unproven.computeIfAbsent(key, unused -> new Waiting());
        if (waiting.attestations.putIfAbsent(attester, attestation) == null) {
            charge(waiting, account, (long) message.content().length() + attestation.size());
            waiting.message = message;
        }
        if (verifier.isProven(message, waiting.attestations.keySet())) {
            unproven.remove(key);
            waiting.item = SignedRecord.of(message, port, channelState);
            proven.put(key, waiting);
        }
    }

    private boolean isWanted(ByteSlice key, PeerIdentity account) {
        return !proven.containsKey(key) && !recent.containsKey(key) && used.getOrDefault(account, 0L) < QUOTA_BYTES;
    }

    private void charge(Waiting waiting, PeerIdentity account, long bytes) {
        waiting.charges.merge(account, bytes + OVERHEAD_BYTES, Long::sum);
        used.merge(account, bytes + OVERHEAD_BYTES, Long::sum);
    }

    private boolean expires(Waiting waiting) {
        if (++waiting.ageTicks <= MAX_AGE_TICKS) {
            return false;
        }
        release(waiting);
        return true;
    }

    private void release(@Nullable Waiting waiting) {
        if (waiting != null) {
            waiting.charges.forEach((account, bytes) -> used.merge(account, -bytes, Long::sum));
        }
    }

    private static Map<Object, Long> marks(long nowMillis) {
        return new HashMap<>(Map.of(SignedRecord.FromTimer.NOW, nowMillis));
    }
}
