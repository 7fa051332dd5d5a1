package dev.rookery.internal.replica;

import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.divergence.DivergenceDetector;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.sequencer.Sequencer;

/**
 * Passes the events of a partition's sequencer, dispatcher and divergence detector on to the components of its {@link
 * PartitionState}.
 */
final class PartitionListener implements Sequencer.Observer, Dispatcher.Listener, DivergenceDetector.Listener {
    private static final int COMMANDS_PER_FILL_MEASUREMENT = 64;

    private final PartitionState partition;
    private final Runnable onUnconfirmed;

    PartitionListener(PartitionState partition, Runnable onUnconfirmed) {
        this.partition = partition;
        this.onUnconfirmed = onUnconfirmed;
    }

    @Override
    public void digestsRead(LogRecord.OfDigests record) {
        partition.divergence.read(record);
    }

    @Override
    public void confirmationChanged() {
        partition.updateFitness();
        partition.release.requestUpdate();
        partition.peers.announce();
        boolean isConfirmed = partition.divergence.isConfirmed();
        if (!isConfirmed && partition.reads != null) {
            partition.reads.redirect(request -> true, EngineListener.NO_LEADER);
        }
        partition.role.confirmationChanged();
        if (!isConfirmed) {
            onUnconfirmed.run();
        }
    }

    @Override
    public void resultsAccepted() {
        if (partition.snapshotScheduler != null) {
            partition.snapshotScheduler.saveSoon();
        }
    }

    @Override
    public void releaseRead(LogRecord.OfRelease record) {
        long before = partition.state.activeBuild().id();
        partition.release.read(record, partition.state.placement());
        if (partition.snapshotScheduler != null
                && before != ActiveBuild.NONE
                && before != partition.state.activeBuild().id()) {
            // No one build can replay the commands of two, and the next may not read the schema of the snapshot on
            // disk.
            partition.snapshotScheduler.saveSoon();
        }
        if (record instanceof LogRecord.Activate
                && partition.release.isStandby()
                && partition.reads != null
                && !partition.leads()) {
            partition.reads.redirect(request -> true, EngineListener.NO_LEADER);
        }
    }

    @Override
    public void refused(long command) {
        partition.divergence.refused(command);
        partition.role.digestsMayBeDue();
    }

    @Override
    public void ran(CommandTask task) {
        partition.divergence.ran(task);
        if (partition.majority != null && task.isLogged()) {
            partition.majority.ran(task);
        }
        partition.role.taskRan(task);
    }

    @Override
    public void held(CommandTask task) {
        partition.peers.announce();
    }

    @Override
    public void finishedDespiteVote(CommandTask task) {
        partition.state.aborts().finishedDespiteVote(task);
    }

    @Override
    public void sequencing(CommandTask task) {
        partition.state.loggedRouting().sequencing();
        partition.divergence.sequencing(task);
        if (partition.majority != null) {
            partition.majority.sequencing(task);
        }
        partition.release.sequencing(task);
        partition.state.aborts().sequencing(task);
        partition.stalls.sequencing();
        partition.backups.sequencing(task.invocation().envelope());
    }

    @Override
    public void retired(CommandTask task) {
        partition.snapshots.retired(task);
        partition.stalls.retired(task);
        partition.release.retired(task);
        partition.meter.retired(task);
        partition.context.environment().metrics().retired(task);
        partition.router.retired(task);
        if (task.rank() % COMMANDS_PER_FILL_MEASUREMENT == 0) {
            partition.fill.measure();
        }
        partition.role.taskRetired();
    }
}
