package dev.rookery.internal.replica;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.divergence.DigestRequest;
import dev.rookery.internal.divergence.MajorityComparison;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.sequencer.AccessControl;
import dev.rookery.internal.snapshot.capture.SnapshotDigestStatus;
import dev.rookery.internal.snapshot.transfer.SnapshotSender;
import dev.rookery.internal.util.MessageText;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Serves the {@link AdminFrame} requests that the {@link RequestHandler} has admitted: status, digests, snapshots,
 * backups and membership changes. For the event loop only.
 */
final class AdminRequestHandler {
    /** Enough for each peer and for a backup. */
    private static final int MAX_TRANSFERS = 16;

    private final Replica replica;
    private final ReplicaContext context;
    private final Environment environment;
    private final Membership membership;
    private int transfers;
    /** The connections whose snapshot is being opened. One that has ended counts as a transfer until that is done. */
    private final Set<Connection> opening = new HashSet<>();

    AdminRequestHandler(Replica replica, ReplicaContext context, Membership membership) {
        this.replica = replica;
        this.context = context;
        this.environment = context.environment();
        this.membership = membership;
    }

    void serve(Connection connection, Frame request) {
        if (request instanceof AdminFrame.AskStatus ask) {
            sendStatus(connection, ask.withDigest());
        } else if (request instanceof AdminFrame.AskDigest ask) {
            MajorityComparison majority = replica.partition().majority;
            connection.finish(
                    majority == null || replica.isRestoring() ? AdminFrame.Digest.NONE : majority.answer(ask));
        } else if (request instanceof AdminFrame.AskSnapshot ask) {
            ifAbleToTransfer(connection, () -> sendSnapshot(connection, ask));
        } else if (request instanceof AdminFrame.AskBackup ask) {
            ifAbleToTransfer(connection, () -> sendBackup(connection, ask.token()));
        } else if (request instanceof AdminFrame.SaveSnapshot) {
            saveSnapshot(connection);
        } else if (request instanceof AdminFrame.AskKeySlots) {
            sendKeySlots(connection);
        } else if (request instanceof AdminFrame.AskSchema) {
            sendSchema(connection);
        } else if (request instanceof AdminFrame.AskPartitions) {
            connection.finish(new AdminFrame.Partitions(context.book().layout()));
        } else if (request instanceof AdminFrame.Members members) {
            membership.learnMembers(connection, members);
        } else if (request instanceof AdminFrame.ChangeMembers change) {
            membership.change(connection, engine -> engine.changeMembers(change.leaving(), change.joining()));
        } else if (request instanceof AdminFrame.TransferLeadership handOver) {
            membership.change(connection, engine -> engine.transferLeadership(handOver.successor()));
        } else {
            throw MalformedException.unexpected(request);
        }
    }

    private void sendSchema(Connection connection) {
        ServiceSchema active = replica.isRestoring()
                ? ServiceSchema.EMPTY
                : replica.state().activeBuild().schema();
        ServiceSchema shown =
                active.equals(ServiceSchema.EMPTY) ? replica.state().executor().serviceSchema() : active;
        connection.finish(new AdminFrame.ActiveSchema(shown.toString()));
    }

    private void sendKeySlots(Connection connection) {
        if (context.usesServiceOracle() && !replica.isRestoring() && replica.knowsLeader() && replica.position() > 0) {
            replica.oracleSurvey.serve(connection, replica.state());
        } else {
            connection.finish(new Frame.Refused("it has not read its partition's state"));
        }
    }

    private void sendStatus(Connection connection, boolean withDigest) {
        ReplicaStatus status = AccessControl.visibleTo(connection.peer(), replica.status());
        connection.send(status);
        if (withDigest && replica.isRestoring()) {
            connection.finish(status);
        } else if (withDigest) {
            replica.partition().snapshots.request(new DigestRequest(connection, status));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The action handles the failure.
    private void saveSnapshot(Connection connection) {
        replica.catchUp()
                .thenCompose(done -> replica.saveSnapshot())
                .whenComplete((position, failure) -> connection.finish(
                        failure == null ? new AdminFrame.SnapshotSaved(position) : Membership.refusal(failure)));
    }

    private void ifAbleToTransfer(Connection connection, Runnable action) {
        long abandoned = opening.stream().filter(other -> !other.isOpen()).count();
        if (replica.isRestoring() || transfers + abandoned >= MAX_TRANSFERS) {
            connection.finish(new Frame.Refused(
                    replica.isRestoring() ? "it is being restored" : "it is sending too many snapshots"));
            return;
        }
        transfers++;
        connection.onEnd(() -> transfers--);
        refuseOnceDiskHangs(connection);
        if (!replica.diskHangs()) {
            action.run();
        }
    }

    /** Without a refusal the connection's heartbeats would go on, and the caller would never ask another replica. */
    private void refuseOnceDiskHangs(Connection connection) {
        if (replica.diskHangs()) {
            connection.finish(new Frame.Refused("its disk does not answer"));
        } else {
            environment.loop().schedule(context.config().leaderTimeout().toMillis(), () -> {
                if (connection.isOpen()) {
                    refuseOnceDiskHangs(connection);
                }
            });
        }
    }

    private void sendBackup(Connection connection, long token) {
        PartitionState partition = replica.partition();
        if (!replica.isConfirmed()) {
            connection.finish(new Frame.Refused(SnapshotDigestStatus.UNCONFIRMED));
        } else {
            partition.backups.serve(connection, token);
        }
    }

    /**
     * Prefers the snapshot on disk, if it is recent enough. A new snapshot can need log entries that cannot be ordered
     * until the peer has caught up.
     */
    private void sendSnapshot(Connection connection, AdminFrame.AskSnapshot ask) {
        DurableStorage storage = environment.storage();
        if (storage == null) {
            sendSnapshot(connection, ask, null);
            return;
        }
        if (!opening.add(connection)) {
            throw new MalformedException("it asks for a second snapshot");
        }
        environment.inBackground(() -> {
            Runnable answer = openSnapshot(storage, connection, ask);
            environment.loop().execute(() -> {
                opening.remove(connection);
                answer.run();
            });
        });
    }

    /** Runs in the background, and returns what the event loop does next. Only damage stops the replica. */
    private Runnable openSnapshot(DurableStorage storage, Connection connection, AdminFrame.AskSnapshot ask) {
        try {
            DurableStorage.Stored stored = storage.openSnapshot(ask.minPosition());
            return () -> sendSnapshot(connection, ask, stored);
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof CorruptStorageException) {
                throw e;
            }
            return () ->
                    connection.finish(new Frame.Refused(MessageText.truncate(String.valueOf(e.getMessage()), 500)));
        }
    }

    private void sendSnapshot(
            Connection connection, AdminFrame.AskSnapshot ask, DurableStorage.@Nullable Stored stored) {
        if (stored != null && connection.isOpen()) {
            SnapshotSender.sendStored(environment, connection, stored);
            return;
        }
        if (stored != null) {
            stored.blocks().close();
        }
        if (!replica.isRestoring() && connection.isOpen()) {
            replica.partition().snapshots.request(SnapshotSender.forPeer(environment, connection, ask));
        } else {
            connection.close();
        }
    }
}
