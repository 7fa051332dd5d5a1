package dev.rookery.internal.byzantine;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.replica.ByzantineFrontEnd;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.util.MessageText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Serves the connections that clients and other replicas open to a {@link ByzantineReplica}. For the loop only. */
final class ByzantineRequestHandler {
    private final ByzantineReplica replica;
    private final ClusterConfig config;
    private final Node self;
    private final ProofVerifier verifier;

    /** This map and the next have at most one entry for each replica. */
    private final Map<Node, Connection> inbound = new HashMap<>();

    private final Map<Node, AttestedSnapshotSender> snapshotSenders = new HashMap<>();

    ByzantineRequestHandler(ByzantineReplica replica, ClusterConfig config, Node self, ProofVerifier verifier) {
        this.replica = replica;
        this.config = config;
        this.self = self;
        this.verifier = verifier;
    }

    void closeSnapshotSenders() {
        List.copyOf(snapshotSenders.values()).forEach(snapshotSender -> snapshotSender.connection.close());
    }

    void requestDueSnapshots() {
        List.copyOf(snapshotSenders.values()).forEach(AttestedSnapshotSender::requestIfDue);
    }

    /** As {@link ByzantineFrontEnd#tryServe}. */
    boolean tryServe(Connection connection, Frame purpose) {
        PeerIdentity peer = connection.peer();
        if (purpose instanceof AdminFrame.AskStatus
                || purpose instanceof AdminFrame.AskSchema
                || purpose instanceof AdminFrame.AskDigest) {
            return false;
        }
        if (purpose instanceof ByzantineFrame.ClientHello clientHello && ProofVerifier.isClient(peer)) {
            serveClient(connection, clientHello.session());
        } else if (purpose instanceof ByzantineFrame.ReplicaHello replicaHello
                && peer.role() == PeerIdentity.Role.REPLICA) {
            serveReplica(connection, verifier.replica(peer), replicaHello.sharedSettings());
        } else if (purpose instanceof ByzantineFrame.SnapshotRequest ask
                && verifier.replica(peer).partition() == self.partition()) {
            serveSnapshot(connection, verifier.replica(peer), ask.millis());
        } else {
            connection.finish(
                    new Frame.Refused(
                            purpose instanceof ByzantineFrame
                                    ? "The certificate of " + MessageText.quote(peer.name())
                                            + " does not allow this; a client needs a client's or an admin's."
                                    : "The cluster is in Byzantine mode, which has no such call; a client needs \"faults: byzantine\" in its settings."));
        }
        return true;
    }

    private void serveClient(Connection connection, long session) {
        if (replica.isRestoring() || replica.logId().length() == 0) {
            connection.finish(new Frame.Redirect(EngineListener.NO_LEADER));
            return;
        }
        PeerIdentity client = connection.peer();
        welcome(connection);
        connection.listen(frame -> {
            SignedBatch batch = batchIn(frame);
            if (!batch.attestations().isEmpty()
                    || !batch.requests().stream()
                            .allMatch(request -> request.signer().equals(client))) {
                throw new MalformedException("a message that is not this client's own request");
            }
            replica.add(client, batch);
        });
        replica.applier().serve(connection, session);
    }

    private void serveReplica(Connection connection, Node caller, String callerSettings) {
        boolean isPeer = caller.partition() == self.partition();
        if (!callerSettings.equals(replica.agreedSettings()) || caller.equals(self)) {
            connection.finish(new Frame.Refused(self.name() + " is set to " + replica.agreedSettings() + ", not "
                    + MessageText.line(MessageText.truncate(callerSettings, 300))
                    + "; use the same settings and version of the service on both sides."));
            return;
        }
        if (!isPeer && replica.logId().length() == 0) {
            connection.finish(new Frame.Redirect(EngineListener.NO_LEADER));
            return;
        }
        Connection earlier = inbound.put(caller, connection);
        if (earlier != null) {
            earlier.close();
        }
        welcome(connection);
        connection.listen(frame -> {
            if (isPeer && frame instanceof ByzantineFrame.Consensus consensus) {
                replica.received(caller.replica(), consensus);
            } else {
                replica.add(ProofVerifier.peerOf(caller), batchIn(frame));
            }
        });
    }

    private void serveSnapshot(Connection connection, Node peer, long atMillis) {
        if (replica.isRestoring()) {
            connection.finish(new Frame.Refused("it is being restored"));
            return;
        }
        AttestedSnapshotSender snapshotSender = new AttestedSnapshotSender(replica.applier(), connection, atMillis);
        AttestedSnapshotSender earlier = snapshotSenders.put(peer, snapshotSender);
        connection.onEnd(() -> snapshotSenders.remove(peer, snapshotSender));
        if (earlier != null) {
            earlier.connection.close();
        }
        snapshotSender.requestIfDue();
    }

    private void welcome(Connection connection) {
        connection.allowFrames(SignedBatch.maxBytes(config) + SizeLimits.HANDSHAKE_FRAME_BYTES);
        connection.send(new ByzantineFrame.Welcome(replica.logId()));
    }

    private static SignedBatch batchIn(Frame frame) {
        if (!(frame instanceof ByzantineFrame.Evidence evidence)) {
            throw MalformedException.unexpected(frame);
        }
        return SignedBatch.read(new Decoder(evidence.signedBatch()));
    }
}
