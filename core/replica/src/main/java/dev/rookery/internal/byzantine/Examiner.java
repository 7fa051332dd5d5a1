package dev.rookery.internal.byzantine;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.net.Notary;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Sha256;
import dev.rookery.internal.wire.Text;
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
final class Examiner {
    /** How far an entry's time may be from a follower's clock. */
    static final long MAX_SKEW_MILLIS = 5000;

    private static final int MAX_REMEMBERED = 8192;

    private final ClusterConfig config;
    private final int partition;
    private final Notary notary;
    private final Supplier<Bytes> logId;
    private final Map<Peer, Node> replicas;

    /** What has come straight from its signer need not be checked again in an entry. */
    private final Set<Bytes> genuine = new LinkedHashSet<>();

    Examiner(ClusterConfig config, int partition, Notary notary, Supplier<Bytes> logId) {
        this.config = config;
        this.partition = partition;
        this.notary = notary;
        this.logId = logId;
        this.replicas = config.nodes().stream().collect(Collectors.toMap(Examiner::peerOf, node -> node));
    }

    static Peer peerOf(Node node) {
        return new Peer(Peer.Role.REPLICA, node.name());
    }

    /** So many of a partition's replicas that one of them is honest: f + 1. */
    static int witnesses(ClusterConfig config, int partition) {
        return (config.nodes(partition).size() - 1) / 3 + 1;
    }

    /** A replica is no client, or one that lies could send any command in its own name. */
    static boolean isClient(Peer peer) {
        return peer.role() == Peer.Role.CLIENT || peer.role() == Peer.Role.ADMIN;
    }

    Node replica(Peer peer) {
        Node node = replicas.get(peer);
        if (node == null) {
            throw new MalformedException(Text.quote(peer.name()) + " is no replica of this cluster");
        }
        return node;
    }

    /** A timer can be logged any number of times, so with them a leader could fill the heap of a replica that is {@code swamped}. */
    void checkEntry(byte[] bytes, long wallMillis, boolean swamped) {
        if (bytes.length > Bundle.maxBytes(config)) {
            throw new MalformedException("an entry of " + bytes.length + " bytes");
        }
        Entry entry = Entry.read(bytes);
        if (entry.stampMillis() < wallMillis - MAX_SKEW_MILLIS || entry.stampMillis() > wallMillis + MAX_SKEW_MILLIS) {
            throw new MalformedException("a time that is over " + MAX_SKEW_MILLIS + " ms from this machine's clock");
        }
        Bundle bundle = entry.bundle();
        Map<Bytes, Map<Node, Signed>> vouchers = vouchersByFact(bundle);
        for (Fact fact : bundle.facts()) {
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
    Map<Bytes, Map<Node, Signed>> vouchersByFact(Bundle bundle) {
        Map<Bytes, Map<Node, Signed>> vouchers = new HashMap<>();
        for (Signed voucher : bundle.vouchers()) {
            Node witness = replica(voucher.signer());
            for (Bytes hash : Fact.vouchedIn(voucher.body())) {
                vouchers.computeIfAbsent(hash, unused -> new LinkedHashMap<>()).put(witness, voucher);
            }
        }
        return vouchers;
    }

    boolean isProven(Fact fact, Set<Node> witnesses) {
        return witnesses.stream()
                        .filter(node -> node.partition() == fact.from())
                        .count()
                >= witnesses(config, fact.from());
    }

    void checkRequest(Signed signed) {
        if (!isClient(signed.signer())) {
            throw new MalformedException("a request that is no client's");
        }
        if (signed.body().length() > new Limits(config.maxCommandBytes()).maxFrameBytes()) {
            throw new MalformedException("a request of " + signed.body().length() + " bytes");
        }
        checkSeal(signed);
        if (Request.read(signed.body()) instanceof Request.Submit submit) {
            submit.requests().forEach((index, number, type, turn, body) -> {});
        }
    }

    void checkSeal(Signed signed) {
        Encoder whole = new Encoder(signed.size());
        signed.write(whole);
        Bytes hash = Sha256.of(whole.done());
        if (genuine.contains(hash)) {
            return;
        }
        if (!signed.isGenuine(notary, partition, logId.get())) {
            throw new MalformedException(
                    "a false signature of " + Text.quote(signed.signer().name()));
        }
        genuine.add(hash);
        if (genuine.size() > MAX_REMEMBERED) {
            genuine.remove(genuine.iterator().next());
        }
    }
}
