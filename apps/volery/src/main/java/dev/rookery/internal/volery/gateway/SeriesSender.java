package dev.rookery.internal.volery.gateway;

import dev.rookery.ClusterConfig;
import dev.rookery.CommandFailedException;
import dev.rookery.NotRunException;
import dev.rookery.internal.client.runtime.SeriesClient;
import dev.rookery.internal.volery.tree.Replies;
import dev.rookery.internal.volery.tree.ReserveZxids;
import dev.rookery.internal.volery.tree.ReservedCalls;
import dev.rookery.internal.volery.tree.Shards;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends the calls of sessions that keep changing partitions together, as one series at a time. The sessions that come
 * meanwhile share the next. Calls that a series has not run go back to their {@link Pipeline}, which sends them in
 * batches. For the event loop only.
 */
final class SeriesSender implements AutoCloseable {
    /** A series takes about as long as this many commands. */
    private static final int MIN_COMMANDS = 5;

    private static final int MAX_WAITING = 2 * ReserveZxids.MAX_SESSIONS;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** No session waits longer for another's series, which may need a partition that is down. */
    private static final long STALL_MILLIS = 500;

    /** Whatever has made a series fail, such as a release under way, probably lasts for a while. */
    private static final long PAUSE_MILLIS = 200;

    /** A series that no partition takes may be packed by an outdated guess of where the shards are. */
    private static final long BY_SHARD_MILLIS = 30_000;

    /** A command behind the head that fails costs connections, and on a full store the next one would fail too. */
    private static final long LONG_PAUSE_MILLIS = 60_000;

    private record Member(Pipeline pipeline, SeriesShare share) {}

    private final GatewayServer server;
    private final EventLoop loop;

    /** Null if the cluster has one partition. */
    private final @Nullable SeriesClient client;

    private final Queue<Pipeline> waiting = new ArrayDeque<>();
    private boolean isSendDue;
    private boolean isInFlight;
    private boolean isStalled;
    private long pausedUntilMillis = GatewayServer.millis();
    private long byShardUntilMillis = pausedUntilMillis;

    SeriesSender(GatewayServer server, ClusterConfig config, EventLoop loop) {
        this.server = server;
        this.loop = loop;
        this.client = config.partitionBound() > 1 ? new SeriesClient(config, new Shards(), TIMEOUT) : null;
    }

    /**
     * Has the session wait for the next series, if that is likely to pay.
     *
     * @param wasInLast whether its last calls were in a series, so that more are probably on their way
     */
    boolean tryJoin(Pipeline pipeline, boolean wasInLast) {
        if (client == null || isStalled || waiting.size() == MAX_WAITING || isPaused()) {
            return false;
        }
        SeriesShare share = pipeline.seriesShare(packsByPartition());
        if (share == null || !(share.commands() > 1 || (wasInLast && (isInFlight || !waiting.isEmpty())))) {
            return false;
        }
        waiting.add(pipeline);
        sendSoon();
        return true;
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
        }
    }

    /** Sends after the reads that are already queued on the loop, so that their sessions join. */
    private void sendSoon() {
        if (!isInFlight && !isSendDue && !waiting.isEmpty()) {
            isSendDue = true;
            loop.execute(() -> {
                isSendDue = false;
                gather();
                sendSoon();
            });
        }
    }

    private void gather() {
        List<Member> members = new ArrayList<>();
        List<Pipeline> declined = new ArrayList<>();
        boolean byPartition = packsByPartition();
        SeriesShare.Room room = new SeriesShare.Room();
        while (!waiting.isEmpty() && members.size() < ReserveZxids.MAX_SESSIONS) {
            Pipeline next = waiting.element();
            SeriesShare share = next.seriesShare(byPartition);
            if (share != null && !isPaused() && room.tryTake(share, next.identityBytes())) {
                members.add(new Member(next, share));
            } else if (share != null && room.isMostlyTaken()) {
                break;
            } else {
                declined.add(next);
            }
            waiting.remove();
        }
        if (members.stream().mapToInt(member -> member.share.commands()).sum() >= MIN_COMMANDS
                && members.stream().anyMatch(member -> !member.share.reserved().isEmpty())) {
            send(members, byPartition);
        } else {
            members.forEach(member -> declined.add(member.pipeline));
        }
        declined.forEach(Pipeline::leaveSeries);
    }

    private boolean isPaused() {
        return pausedUntilMillis - GatewayServer.millis() > 0;
    }

    private boolean packsByPartition() {
        return server.locality.isStatic() && byShardUntilMillis - GatewayServer.millis() <= 0;
    }

    private void send(List<Member> members, boolean byPartition) {
        SeriesCommands commands = new SeriesCommands(
                server.random.nextLong(), byPartition ? server.locality::colocatedWith : shards -> shards);
        members.forEach(member -> commands.add(member.pipeline, member.share));
        ReserveZxids head = commands.head();
        List<ReservedCalls> calls = commands.behindHead();
        isInFlight = true;
        Future<?> stall = loop.schedule(this::stalled, STALL_MILLIS, TimeUnit.MILLISECONDS);
        server.callClient.start(
                () -> Objects.requireNonNull(client).submit(head, calls),
                results -> {
                    ended(stall);
                    deliver(commands, results);
                },
                failure -> {
                    ended(stall);
                    failed(commands, failure);
                });
    }

    private void stalled() {
        isStalled = true;
        while (!waiting.isEmpty()) {
            waiting.remove().leaveSeries();
        }
    }

    private void ended(Future<?> stall) {
        stall.cancel(false);
        isInFlight = false;
        isStalled = false;
        sendSoon();
    }

    private void deliver(SeriesCommands commands, SeriesClient.Results<ReserveZxids.Result, Replies> results) {
        ReserveZxids.Result ofHead;
        try {
            ofHead = results.head().join();
        } catch (CompletionException e) {
            failed(commands, Objects.requireNonNull(e.getCause()));
            return;
        }
        if (results.calls().stream().anyMatch(CompletableFuture::isCompletedExceptionally)) {
            pausedUntilMillis = GatewayServer.millis() + LONG_PAUSE_MILLIS;
        }
        commands.deliver(ofHead, results.calls());
    }

    /** If the head has failed, no reserved call has found its token, and so nothing has run. */
    private void failed(SeriesCommands commands, Throwable failure) {
        pausedUntilMillis = GatewayServer.millis() + PAUSE_MILLIS;
        if (failure instanceof NotRunException) {
            byShardUntilMillis = GatewayServer.millis() + BY_SHARD_MILLIS;
        }
        for (Pipeline pipeline : commands.pipelines()) {
            if (failure instanceof NotRunException || failure instanceof CommandFailedException) {
                pipeline.leaveSeries();
            } else {
                pipeline.fail(failure);
            }
        }
    }
}
