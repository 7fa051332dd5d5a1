package dev.rookery.internal.replica;

import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.session.Session;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.wire.Outcome;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A replica's copy of its partition: the state, and all that feeds it. A restore replaces it whole. */
final class Partition implements Sequencer.Observer {
    private static final long CONGESTION_POLL_MILLIS = 1;

    private record Delivery(long position, List<byte[]> entries, Runnable onRead) {}

    final Site site;
    final Cuts cuts;

    private final Crossing crossing;
    private final Sequencer sequencer;
    /** Bounded by whoever delivers, through {@code onRead}. */
    private final Queue<Delivery> unread = new ArrayDeque<>();

    private final Deferred readAgain;
    private @Nullable Leadership leadership;
    private long position;

    Partition(Site site, Crossing.Provider crossings) {
        this.site = site;
        this.crossing = crossings.start(site);
        this.sequencer = new Sequencer(site, crossing, this);
        this.cuts = new Cuts(site, crossing, this::position);
        this.readAgain = new Deferred(site.loop(), CONGESTION_POLL_MILLIS, this::read);
        site.dispatcher().onRetired(this::retired);
    }

    long position() {
        return position;
    }

    Replica.Backlog backlog() {
        return new Replica.Backlog(site.dispatcher().unfinished() + crossing.unplaced(), crossing.unacknowledged());
    }

    @Nullable
    Leadership leadership() {
        return leadership;
    }

    void deliver(long at, List<byte[]> entries, Runnable onRead) {
        unread.add(new Delivery(at, entries, onRead));
        read();
    }

    void leaderChanged(int leader) {
        if (leader == site.self().replica()) {
            if (leadership == null) {
                leadership = new Leadership(site, crossing, () -> !unread.isEmpty());
            }
        } else if (leadership != null) {
            leadership.resign(leader);
            leadership = null;
        }
    }

    /** Only for a partition that has read nothing. */
    SnapshotReader snapshotReader() {
        return new SnapshotReader(site.service(), site.store(), site.sessions(), crossing::load);
    }

    void restoredTo(long snapshotPosition) {
        position = snapshotPosition;
    }

    void close() {
        leaderChanged(EngineHost.NO_LEADER);
        unread.forEach(delivery -> delivery.onRead().run());
        unread.clear();
        cuts.close();
        site.dispatcher().close();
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

    private void read() {
        while (!unread.isEmpty()) {
            if (site.dispatcher().isCongested(crossing.isLaden())) {
                readAgain.request();
                return;
            }
            Delivery delivery = unread.remove();
            delivery.entries().forEach(sequencer::read);
            position = delivery.position();
            delivery.onRead().run();
            cuts.advance();
        }
    }

    private void retired(Job job) {
        cuts.retired(job);
        if (leadership != null) {
            leadership.batcher.roomMade();
            leadership.alarm.timersMayHaveChanged();
        }
    }
}
