package dev.rookery.internal.byzantine;

import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.snapshot.SnapshotHash;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.snapshot.transfer.SnapshotSender;

/** Takes a snapshot for a peer and sends its attestation. A {@link SnapshotSender} sends the blocks if the peer asks. */
final class AttestedSnapshotSender implements SnapshotCoordinator.SnapshotConsumer {
    final Connection connection;

    private final ByzantineLogApplier applier;
    private final long atMillis;
    private final SnapshotSender sender;
    private final SnapshotHash hash = new SnapshotHash(Long.MAX_VALUE);

    private boolean requested;
    private boolean begun;

    AttestedSnapshotSender(ByzantineLogApplier applier, Connection connection, long atMillis) {
        this.applier = applier;
        this.connection = connection;
        this.atMillis = atMillis;
        this.sender =
                SnapshotSender.ofNewSnapshot(applier.port.context().environment(), connection, 0, () -> key -> true);
    }

    /** Requests the snapshot once the log's time has reached the time that the peer named. Call between two entries. */
    void requestIfDue() {
        if (!requested && applier.port.state().sessions().nowMillis() >= atMillis) {
            requested = true;
            applier.port.requestSnapshot(this);
        }
    }

    @Override
    public boolean isWaiting() {
        return connection.isOpen();
    }

    @Override
    public SnapshotSink begin(LogPosition at) {
        begun = true;
        applier.holdReceipts();
        return sender.begin(at, hash::read);
    }

    @Override
    public void taken() {
        applier.releaseReceipts();
        sender.send(hash::attest);
    }

    @Override
    public void failed(String why) {
        if (begun) {
            applier.releaseReceipts();
        }
        sender.failed(why);
    }
}
