package dev.rookery.internal.watchdog;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.connection.Handshake;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.transport.Link;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a replica's loop or one of its I/O threads does not answer, as when a handler that runs there hangs. It
 * has a thread of its own, which also accepts the replica's connections, so that it can answer status requests while
 * the loop cannot.
 */
public final class LoopWatchdog implements AutoCloseable {
    /** Time is counted in ticks, so that a pause of the whole process does not count. */
    private static final int TICKS_UNTIL_STALLED = 8;

    private static final long MIN_TICK_MILLIS = 125;

    /** Called on the watchdog's thread when a stall begins and ends. */
    public interface Listener {
        /** The command type is that of the handler that hangs, or null if none does. */
        void stalled(@Nullable String commandType);

        void resumed();
    }

    private final ClusterConfig config;
    private final Node self;
    private final NettyLoop watched;
    private final NettyLoop own;
    private final Problems problems;
    private final Listener listener;
    private final long tickMillis;
    private final AtomicBoolean answered = new AtomicBoolean(true);
    private int silentTicks;
    private volatile boolean stalled;

    public LoopWatchdog(
            ClusterConfig config, Node self, NettyLoop watched, NettyLoop own, Problems problems, Listener listener) {
        this.config = config;
        this.self = self;
        this.watched = watched;
        this.own = own;
        this.problems = problems;
        this.listener = listener;
        this.tickMillis = Math.max(MIN_TICK_MILLIS, config.leaderTimeout().toMillis() / 4);
    }

    /** Binds the replica's port, and begins to watch. */
    public void start(Replica replica) throws IOException {
        NettyLoop.Acceptor usual = new NettyLoop.Acceptor(watched, replica::accept);
        NettyLoop.Acceptor standby = new NettyLoop.Acceptor(own, this::accept);
        own.listen(new InetSocketAddress(self.host(), self.port()), () -> stalled ? standby : usual);
        own.execute(() -> tick(replica));
    }

    public boolean isStalled() {
        return stalled;
    }

    @Override
    public void close() {
        own.close();
    }

    private void tick(Replica replica) {
        if (watched.isStopped()) {
            return;
        }
        if (answered.getAndSet(false)) {
            silentTicks = 0;
            watched.afterIoThreads(() -> watched.execute(() -> answered.set(true)));
            if (stalled) {
                stalled = false;
                problems.clear(Problems.Kind.LOOP);
                listener.resumed();
            }
        } else if (++silentTicks == TICKS_UNTIL_STALLED) {
            CommandTask task = replica.runningOnLoop();
            stalled = true;
            // Before the problem is set, since that logs it, and the loop may hang because the log's disk does.
            listener.stalled(task == null ? null : task.invocation().envelope().type());
            problems.set(
                    Problems.Kind.LOOP,
                    (task == null
                                    ? "Its protocol thread has not answered for "
                                    : "The command " + task.describe() + " has held its protocol thread for ")
                            + TICKS_UNTIL_STALLED * tickMillis
                            + " ms, so it serves nothing. If that lasts, restart it.");
        }
        own.schedule(tickMillis, () -> tick(replica));
    }

    private Link.Listener accept(Link link) {
        return Connection.answer(
                own,
                config,
                link,
                connection -> connection.listen(first -> {
                    if (first instanceof Frame.Hello hello && Handshake.refusal(hello, config, self) == null) {
                        connection.listen(purpose -> connection.finish(
                                purpose instanceof AdminFrame.AskStatus
                                        ? ReplicaStatus.unavailable(
                                                problems.describe(), PartitionSet.initial(config.initialPartitions()))
                                        : new Frame.Redirect(EngineListener.NO_LEADER)));
                    } else {
                        connection.close();
                    }
                }));
    }
}
