package dev.rookery.internal.leader;

import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.monitor.FillMonitor;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.internal.state.ReplicatedState;
import java.util.List;
import java.util.function.Consumer;

/**
 * The leader's decision whether the partition is full. The decision binds only the commands that are logged after it, so
 * near the limit the leader also admits only as many writes at a time as the store is likely to have room for.
 */
public final class GrowthController {
    /** The fill that the store may reach through the commands that were logged ahead of the decision. */
    private static final double MAX_FILL = 1.05;
    /** About how many of the latest commands the forecast is based on. */
    private static final double SAMPLE_COMMANDS = 64;

    private final ReplicatedState state;
    private final RouterLoad load;
    private final FillMonitor fill;
    private final PeerMonitor peers;
    private final Consumer<LogRecord> log;

    /** Whether a decision is on its way into the log. */
    private boolean proposed;
    /** The writes in the batch that is being built. */
    private int admitted;
    /** The writes in earlier batches that the sequencer has yet to read. */
    private int unread;

    private long lastFinished;
    private double lastFill;
    private double sampledGrowth;
    private double sampledCommands;

    GrowthController(
            ReplicatedState state, RouterLoad load, FillMonitor fill, PeerMonitor peers, Consumer<LogRecord> log) {
        this.state = state;
        this.load = load;
        this.fill = fill;
        this.peers = peers;
        this.log = log;
        this.lastFinished = finished();
        this.lastFill = fill.storeFill();
    }

    /**
     * Logs a new decision if one is due. The partition has room if the leader and a majority have. While too few peers
     * answer to show that, and none says that it is full, the last decision stands.
     */
    void decide() {
        List<PeerMonitor.Answer> answers = peers.answers();
        long fullPeers =
                answers.stream().filter(answer -> answer.report().full()).count();
        boolean majorityHasRoom = 1 + answers.size() - fullPeers >= peers.majority();
        boolean full = fill.isFull() || (!majorityHasRoom && (fullPeers > 0 || state.isStoreFull()));
        if (full != state.isStoreFull() && !proposed) {
            proposed = true;
            log.accept(new LogRecord.StoreFull(full));
        }
    }

    /** Called when the sequencer reaches a decision, which may be an earlier leader's. */
    public void decisionRead() {
        proposed = false;
    }

    void beginBatch(int unreadWrites) {
        admitted = 0;
        unread = unreadWrites;
    }

    int writesInBatch() {
        return admitted;
    }

    /** Whether one more write may be logged now. */
    boolean tryAdmitWrite() {
        if (admitted == 0) {
            sample();
        }
        int unfinished = admitted + unread + state.dispatcher().toRun() + load.unsequenced();
        double growthPerCommand = sampledGrowth / Math.max(1, sampledCommands);
        boolean admits = state.isStoreFull()
                || unfinished == 0
                || unfinished * growthPerCommand <= MAX_FILL - Math.min(1, lastFill);
        admitted += admits ? 1 : 0;
        return admits;
    }

    private void sample() {
        long finished = finished();
        if (finished == lastFinished) {
            return;
        }
        fill.measure();
        sampledGrowth = Math.max(0, sampledGrowth + fill.storeFill() - lastFill);
        sampledCommands += (double) (finished - lastFinished);
        if (sampledCommands > SAMPLE_COMMANDS) {
            sampledGrowth *= SAMPLE_COMMANDS / sampledCommands;
            sampledCommands = SAMPLE_COMMANDS;
        }
        lastFinished = finished;
        lastFill = fill.storeFill();
    }

    private long finished() {
        Dispatcher dispatcher = state.dispatcher();
        return dispatcher.ranks() - dispatcher.toRun();
    }
}
