package dev.rookery.internal.divergence;

import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.snapshot.SnapshotDigest;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.snapshot.capture.SnapshotDigestStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a second status, with a digest, after a first without one. Closes the connection if the digest fails. */
public final class DigestRequest implements SnapshotCoordinator.SnapshotConsumer {
    private static final Logger LOG = LoggerFactory.getLogger(DigestRequest.class);

    private final Connection connection;
    private final ReplicaStatus first;
    private final SnapshotDigest digest = new SnapshotDigest();
    private long position;

    public DigestRequest(Connection connection, ReplicaStatus first) {
        this.connection = connection;
        this.first = first;
    }

    @Override
    public SnapshotDigestStatus.Need need() {
        return SnapshotDigestStatus.Need.NOTHING;
    }

    @Override
    public boolean isWaiting() {
        return connection.isOpen();
    }

    @Override
    public SnapshotSink begin(LogPosition at) {
        position = at.position();
        return digest;
    }

    @Override
    public void taken() {
        connection.finish(first.withDigest(position, digest.value()));
    }

    @Override
    public void failed(String why) {
        LOG.info("Made no digest: {}", why);
        connection.close();
    }
}
