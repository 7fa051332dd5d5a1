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
 * Checks proofs. It needs nothing of the partition's state, so a follower can judge an entry before it has run those before. A
 * {@link MalformedException} says what is wrong.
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

    /** What has come straight from its signer need not be checked again in an entry. */
    private final Set<ByteSlice> genuine = new LinkedHashSet<>();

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

    /** So many of a partition's replicas that one of them is honest: f + 1. */
    static int witnesses(ClusterConfig config, int partition) {
        return (config.nodes(partition).size() - 1) / 3 + 1;
    }

    /** A replica is no client, or one that lies could send any command in its own name. */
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

    /** A timer can be logged any number of times, so with them a leader could fill the heap of a replica that is {@code swamped}. */
    void checkEntry(byte[] bytes, long wallMillis, boolean swamped) {
        if (bytes.length > SignedBatch.maxBytes(config)) {
            throw new MalformedException("an entry of " + bytes.length + " bytes");
        }
        ByzantineEntry entry = ByzantineEntry.read(bytes);
        if (entry.stampMillis() < wallMillis - MAX_SKEW_MILLIS || entry.stampMillis() > wallMillis + MAX_SKEW_MILLIS) {
            throw new MalformedException("a time that is over " + MAX_SKEW_MILLIS + " ms from this machine's clock");
        }
        SignedBatch bundle = entry.bundle();
        Map<ByteSlice, Map<Node, SignedMessage>> vouchers = vouchersByFact(bundle);
        for (AttestedMessage fact : bundle.facts()) {
            if (swamped && fact.from() == partition) {
                throw new MalformedException("a timer for which there is no room");
            }
            if (!isProven(fact, vouchers.getOrDefault(fact.hash(), Map.of()).keySet())) {
                throw new MalformedException("a message or timer that too few replicas vouch for");
            }
        }
        bundle.vouchers().forEach(this::checkSeal);
        bundle.requests().forEach(this::checkRequest);
    }

    /** By each fact's hash. It does not check their seals. */
    Map<ByteSlice, Map<Node, SignedMessage>> vouchersByFact(SignedBatch bundle) {
        Map<ByteSlice, Map<Node, SignedMessage>> vouchers = new HashMap<>();
        for (SignedMessage voucher : bundle.vouchers()) {
            Node witness = replica(voucher.signer());
            for (ByteSlice hash : AttestedMessage.vouchedIn(voucher.body())) {
                vouchers.computeIfAbsent(hash, unused -> new LinkedHashMap<>()).put(witness, voucher);
            }
        }
        return vouchers;
    }

    boolean isProven(AttestedMessage fact, Set<Node> witnesses) {
        return witnesses.stream()
                        .filter(node -> node.partition() == fact.from())
                        .count()
                >= witnesses(config, fact.from());
    }

    void checkRequest(SignedMessage signed) {
        if (!isClient(signed.signer())) {
            throw new MalformedException("a request that is no client's");
        }
        if (signed.body().length() > new SizeLimits(config.maxCommandBytes()).maxFrameBytes()) {
            throw new MalformedException("a request of " + signed.body().length() + " bytes");
        }
        checkSeal(signed);
        if (ClientRequest.read(signed.body()) instanceof ClientRequest.Submit submit) {
            submit.requests().forEach((index, number, type, turn, body) -> {});
        }
    }

    void checkSeal(SignedMessage signed) {
        Encoder whole = new Encoder(signed.size());
        signed.write(whole);
        ByteSlice hash = Sha256.of(whole.done());
        if (genuine.contains(hash)) {
            return;
        }
        if (!signed.isGenuine(signer, partition, logId.get())) {
            throw new MalformedException(
                    "a false signature of " + MessageText.quote(signed.signer().name()));
        }
        genuine.add(hash);
        if (genuine.size() > MAX_REMEMBERED) {
            genuine.remove(genuine.iterator().next());
        }
    }
}
