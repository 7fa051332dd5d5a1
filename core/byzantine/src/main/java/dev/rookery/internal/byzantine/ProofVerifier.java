package dev.rookery.internal.byzantine;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.bytes.Sha256;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;
import dev.rookery.internal.util.MessageText;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Verifies signatures and attestations. It reads no partition state, so a follower can validate an entry before it has
 * executed the earlier ones. A {@link MalformedException} says what is wrong.
 */
final class ProofVerifier {
    /** How far an entry's time may be from a follower's clock. */
    static final long MAX_SKEW_MILLIS = 5000;

    private static final int MAX_REMEMBERED = 8192;

    private final ClusterConfig config;
    private final int partition;
    private final Signer signer;
    private final Supplier<ByteSlice> logId;
    private final Map<PeerIdentity, Node> replicas;

    /** Hashes of recently verified messages, so that a message from the pool is not verified again in an entry. */
    private final Set<ByteSlice> verified = new LinkedHashSet<>();

    ProofVerifier(ClusterConfig config, int partition, Signer signer, Supplier<ByteSlice> logId) {
        this.config = config;
        this.partition = partition;
        this.signer = signer;
        this.logId = logId;
        this.replicas = config.nodes().stream().collect(Collectors.toMap(ProofVerifier::peerOf, node -> node));
    }

    static PeerIdentity peerOf(Node node) {
        return new PeerIdentity(PeerIdentity.Role.REPLICA, node.name());
    }

    /** The number of a partition's replicas that includes at least one correct replica: f + 1. */
    static int weakQuorum(ClusterConfig config, int partition) {
        return (config.nodes(partition).size() - 1) / 3 + 1;
    }

    /** A replica does not count as a client; otherwise a faulty replica could sign any command itself. */
    static boolean isClient(PeerIdentity peer) {
        return peer.role() == PeerIdentity.Role.CLIENT || peer.role() == PeerIdentity.Role.ADMIN;
    }

    Node replica(PeerIdentity peer) {
        Node node = replicas.get(peer);
        if (node == null) {
            throw new MalformedException(MessageText.quote(peer.name()) + " is no replica of this cluster");
        }
        return node;
    }

    /**
     * Validates a leader's entry. Timers are refused while the replica is overloaded: a timer can be logged any
     * number of times, so a leader could fill the heap with them.
     */
    void checkEntry(byte[] bytes, long wallMillis, boolean overloaded) {
        if (bytes.length > SignedBatch.maxBytes(config)) {
            throw new MalformedException("an entry of " + bytes.length + " bytes");
        }
        ByzantineEntry entry = ByzantineEntry.read(bytes);
        if (entry.stampMillis() < wallMillis - MAX_SKEW_MILLIS || entry.stampMillis() > wallMillis + MAX_SKEW_MILLIS) {
            throw new MalformedException("a time that is over " + MAX_SKEW_MILLIS + " ms from this machine's clock");
        }
        SignedBatch batch = entry.batch();
        Map<ByteSlice, Map<Node, SignedMessage>> attestations = attestationsByMessage(batch);
        for (AttestedMessage message : batch.messages()) {
            if (overloaded && message.from() == partition) {
                throw new MalformedException("a timer for which there is no room");
            }
            if (!isProven(
                    message, attestations.getOrDefault(message.hash(), Map.of()).keySet())) {
                throw new MalformedException("a message or timer that too few replicas attest");
            }
        }
        batch.attestations().forEach(this::checkSignature);
        batch.requests().forEach(this::checkRequest);
    }

    /** Groups the attestations by the hash of each message that they cover. It does not verify their signatures. */
    Map<ByteSlice, Map<Node, SignedMessage>> attestationsByMessage(SignedBatch batch) {
        Map<ByteSlice, Map<Node, SignedMessage>> attestations = new HashMap<>();
        for (SignedMessage attestation : batch.attestations()) {
            Node attester = replica(attestation.signer());
            for (ByteSlice hash : AttestedMessage.hashesIn(attestation.body())) {
                attestations
                        .computeIfAbsent(hash, unused -> new LinkedHashMap<>())
                        .put(attester, attestation);
            }
        }
        return attestations;
    }

    boolean isProven(AttestedMessage message, Set<Node> attesters) {
        return attesters.stream()
                        .filter(node -> node.partition() == message.from())
                        .count()
                >= weakQuorum(config, message.from());
    }

    void checkRequest(SignedMessage signed) {
        if (!isClient(signed.signer())) {
            throw new MalformedException("a request that is not signed by a client");
        }
        if (signed.body().length() > new SizeLimits(config.maxCommandBytes()).maxFrameBytes()) {
            throw new MalformedException("a request of " + signed.body().length() + " bytes");
        }
        checkSignature(signed);
        if (ClientRequest.read(signed.body()) instanceof ClientRequest.Submit submit) {
            submit.requests().forEach((index, number, type, ordering, body) -> {});
        }
    }

    void checkSignature(SignedMessage signed) {
        Encoder encoded = new Encoder(signed.size());
        signed.write(encoded);
        ByteSlice hash = Sha256.of(encoded.done());
        if (verified.contains(hash)) {
            return;
        }
        if (!signed.hasValidSignature(signer, partition, logId.get())) {
            throw new MalformedException("an invalid signature of "
                    + MessageText.quote(signed.signer().name()));
        }
        verified.add(hash);
        if (verified.size() > MAX_REMEMBERED) {
            verified.remove(verified.iterator().next());
        }
    }
}
