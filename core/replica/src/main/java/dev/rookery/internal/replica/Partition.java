package dev.rookery.internal.replica;

import dev.rookery.Node;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.session.Session;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.state.Source;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Outcome;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A replica's copy of its partition: the state, and all that feeds it. A restore replaces it whole. */
final class Partition implements Sequencer.Observer {
    private static final long CONGESTION_POLL_MILLIS = 1;

    private record Delivery(Checkpoint at, List<byte[]> entries, Runnable onRead) {}

    final Site site;
    final Cuts cuts;
    final Backups backups;
    final Vigil vigil;
    final Meter meter;
    final StallDetector stalls;
    final ProgressReporter reporter;
    /** Both are null unless the engine is durable. */
    final @Nullable Reads reads;

    final @Nullable Keeper keeper;

    final Crossing crossing;
    private final Sequencer sequencer;
    private final @Nullable Warden warden;
    private final PeerMonitor peers;
    private final ReadGrant grant;
    private final BooleanSupplier layoutInDoubt;
    /** Bounded by whoever delivers, through {@code onRead}. */
    private final Queue<Delivery> unread = new ArrayDeque<>();

    private final Deferred readAgain;
    private @Nullable Leadership leadership;
    private boolean leads;
    private boolean hasControlRecord;
    private boolean closed;
    private Checkpoint checkpoint = Checkpoint.START;

    /** @param layoutInDoubt whether the replica has yet to hear which partitions the cluster has */
    Partition(
            Site site,
            Function<Site, Crossing> crossings,
            PeerMonitor peers,
            BooleanSupplier layoutInDoubt,
            BooleanSupplier isRestoring,
            @Nullable Warden warden) {
        this.peers = peers;
        this.layoutInDoubt = layoutInDoubt;
        this.warden = warden;
        this.site = site;
        this.meter = new Meter(site.loop());
        this.crossing = crossings.apply(site);
        this.sequencer = new Sequencer(site, crossing, this);
        this.cuts = new Cuts(site, crossing, () -> checkpoint, this::saveControl);
        this.stalls = new StallDetector(site, peers);
        this.grant = new ReadGrant(site, peers);
        this.reporter = new ProgressReporter(site, stalls, grant, isRestoring, this::peersChanged);
        this.backups = new Backups(site, cuts, this::mayServe);
        this.vigil = new Vigil(site, cuts, () -> leads, this::doubted);
        Durability durability = site.environment().durability();
        this.reads = durability == null
                ? null
                : new Reads(site, durability, sequencer, this::position, this::mayServe, stalls);
        this.keeper = durability == null ? null : new Keeper(site, durability, cuts);
        site.dispatcher().onPlacing(this::placing);
        this.readAgain = new Deferred(site.loop(), CONGESTION_POLL_MILLIS, this::read);
        site.dispatcher().onRetired(this::retired);
        site.dispatcher().onHeld(peers::announce);
        site.aborts().connect(crossing::sendAbortVote, this::aborted);
        if (warden != null || site.self().partition() == Node.ORACLE) {
            site.founding().confirm();
        }
        if (warden != null) {
            warden.guard(new Ward(site, sequencer, crossing, cuts));
        }
    }

    long position() {
        return checkpoint.position();
    }

    Replica.Backlog backlog() {
        return new Replica.Backlog(site.dispatcher().unfinished() + crossing.unplaced(), crossing.unacknowledged());
    }

    Vitals vitals(boolean ready, int connections) {
        Dispatcher dispatcher = site.dispatcher();
        return new Vitals(
                leads,
                ready,
                position(),
                site.placement().epoch(),
                site.store().size(),
                site.sessions().count(),
                connections,
                leadership == null ? 0 : leadership.batcher.waitingCommands(),
                unread.size(),
                crossing.unplaced(),
                dispatcher.toRun(),
                dispatcher.unfinished() - dispatcher.toRun(),
                crossing.unacknowledged());
    }

    /** As {@link Replica#drain}. */
    boolean drain() {
        return leadership == null || (leadership.batcher.drain() && backlog().commands() == 0);
    }

    boolean leads() {
        return leads;
    }

    @Nullable
    Leadership leadership() {
        return leadership;
    }

    void deliver(Checkpoint at, List<byte[]> entries, Runnable onRead) {
        unread.add(new Delivery(at, entries, onRead));
        read();
    }

    /** Whether it serves a caller who wants reads, while that replica leads. Among replicas that differ, only the leader does. */
    boolean serves(Frame.Reads wish, int leader) {
        return leader == site.self().replica()
                || (wish.fromFollowers()
                        && leader != EngineHost.NO_LEADER
                        && vigil.problem().isEmpty());
    }

    void leaderChanged(int leader) {
        if (reads != null) {
            reads.redirect(wish -> !serves(wish, leader), leader);
        }
        leads = leader == site.self().replica();
        if (leads) {
            if (leadership == null && warden == null) {
                lead();
            }
        } else if (leadership != null) {
            leadership.resign(leader);
            leadership = null;
        }
    }

    /** Only for a partition that has read nothing. */
    SnapshotReader snapshotReader(Source source) {
        return SnapshotReader.into(
                site.service(), source, site.store(), site.sessions(), crossing::load, this::loadControl);
    }

    void restoredTo(Checkpoint snapshot, long snapshotBytes) {
        checkpoint = snapshot;
        if (!hasControlRecord) {
            // It has format 1.
            site.founding().confirmAsUpgraded();
        }
        if (keeper != null) {
            keeper.lastWas(snapshot.position(), snapshotBytes);
        }
    }

    void close() {
        leaderChanged(EngineHost.NO_LEADER);
        unread.forEach(delivery -> delivery.onRead().run());
        unread.clear();
        closed = true;
        stalls.close();
        vigil.close();
        if (keeper != null) {
            keeper.close();
        }
        backups.close();
        cuts.close();
        site.dispatcher().close();
        // Last, when no command and no cut can see it. Pending timers and calls hold this copy for a while yet.
        site.store().clear();
    }

    @Override
    public void batchRead(long id) {
        if (leadership != null) {
            leadership.batcher.read(id);
        }
    }

    @Override
    public void attached(long token, @Nullable Session session) {
        if (leadership != null) {
            leadership.attached(token, session);
        }
    }

    @Override
    public void fired(long token, Outcome outcome) {
        if (leadership != null) {
            leadership.alarm.fired(token, outcome);
        }
    }

    @Override
    public void leadRead() {
        if (leadership == null) {
            return;
        }
        boolean own = site.serving().isLeader(site.instance());
        if (own && !leadership.isEstablished()) {
            leadership.establish(layoutInDoubt);
        } else if (!own && leadership.isEstablished()) {
            // The engine may still name this replica, and be right. It then has to say so in the log again.
            leadership.resign(EngineHost.NO_LEADER);
            lead();
        }
    }

    @Override
    public void foundingChanged() {
        if (leadership != null) {
            leadership.advance();
        }
    }

    @Override
    public void decisionRead(long command) {
        if (leadership != null) {
            leadership.decisionRead(command);
        }
    }

    private void lead() {
        leadership = new Leadership(site, crossing, peers, stalls, () -> !unread.isEmpty());
    }

    /** Whether the {@link ServingHistory} lets this replica show its state now. */
    private boolean mayServe() {
        return (leadership != null && leadership.isEstablished()) || grant.acquire();
    }

    private void peersChanged() {
        if (closed) {
            return;
        }
        if (!backups.awaitsMark() && (reads == null || !reads.hasCallers())) {
            grant.release();
        }
        peers.clock.check(site.sessions().nowMillis());
        stalls.peersChanged();
        if (leadership != null && leadership.isEstablished()) {
            leadership.advance();
            grant.changes().forEach(leadership::log);
        }
    }

    private void aborted() {
        cuts.aborted();
        if (keeper != null) {
            keeper.aborted();
        }
    }

    private Bytes saveControl() {
        Encoder out = new Encoder();
        site.founding().save(out);
        site.serving().save(out);
        site.aborts().save(out);
        return out.done();
    }

    private void loadControl(Decoder in) {
        hasControlRecord = true;
        site.founding().load(in);
        site.serving().load(in);
        site.aborts().load(in);
    }

    private void read() {
        while (!unread.isEmpty()) {
            if (site.dispatcher().isCongested(crossing.isLaden())) {
                readAgain.request();
                return;
            }
            Delivery delivery = unread.remove();
            delivery.entries().forEach(warden == null ? sequencer::read : warden::read);
            checkpoint = delivery.at();
            delivery.onRead().run();
            vigil.positionRead();
            cuts.advance();
            if (keeper != null && reads != null) {
                keeper.read(delivery.entries());
                reads.advance();
            }
        }
    }

    private void doubted() {
        if (reads != null && leadership == null) {
            reads.redirect(wish -> true, EngineHost.NO_LEADER);
        }
    }

    private void placing(Job job) {
        vigil.placing(job);
        site.aborts().placing(job);
        stalls.placing();
        backups.placing(job.invocation().envelope());
    }

    private void retired(Job job) {
        cuts.retired(job);
        vigil.retired(job);
        meter.retired(job);
        site.environment().instruments().retired(job);
        crossing.retired(job);
        if (leadership != null) {
            leadership.batcher.roomMade();
            leadership.alarm.timersMayHaveChanged();
        }
    }
}
