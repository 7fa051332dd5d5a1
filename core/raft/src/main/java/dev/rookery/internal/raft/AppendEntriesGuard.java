package dev.rookery.internal.raft;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.RaftServerAsynchronousProtocol;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;

/**
 * Passes a leader's AppendEntries request to Ratis, rewrites the kinds of request that Ratis mishandles, and checks
 * that the reply acknowledges only what is fsynced. Thread-safe.
 */
final class AppendEntriesGuard {
    /** After so many failures in a row, the log is taken to be stuck. Ratis would go on answering heartbeats. */
    private static final int MAX_FAILURES = 3;

    private final RaftServer.Division division;
    private final RaftLog log;
    private final RatisStateMachine stateMachine;
    private final Consumer<Throwable> onStuck;
    private final AtomicInteger failures = new AtomicInteger();

    AppendEntriesGuard(RaftServer.Division division, RatisStateMachine stateMachine, Consumer<Throwable> onStuck) {
        this.division = division;
        this.log = division.getRaftLog();
        this.stateMachine = stateMachine;
        this.onStuck = onStuck;
    }

    /**
     * Passes a request that changes no term or role and overwrites no entry, so that Ratis will not block. Returns null
     * for any other.
     */
    @Nullable
    CompletableFuture<AppendEntriesReplyProto> passIfRoutine(AppendEntriesRequestProto request) {
        // Ratis changes the term and the role under this lock.
        synchronized (division) {
            try {
                boolean routine = division.getInfo().isFollower()
                        && division.getInfo().getCurrentTerm() == request.getLeaderTerm()
                        && !stateMachine.hasUnregisteredSnapshot()
                        && (request.getEntriesCount() == 0
                                || request.getEntries(0).getIndex() == log.getNextIndex());
                return routine ? pass(request) : null;
            } catch (IllegalStateException logClosed) {
                return CompletableFuture.failedFuture(logClosed);
            }
        }
    }

    /** Can block, for an fsync or until an election has ended. */
    CompletableFuture<AppendEntriesReplyProto> pass(AppendEntriesRequestProto request) {
        CompletableFuture<AppendEntriesReplyProto> reply;
        try {
            stateMachine.beforeAppend(division.getRaftServer(), request);
            reply = request.getEntriesCount() == 0 ? passHeartbeat(request) : passEntries(request);
        } catch (IOException | RuntimeException e) {
            reply = CompletableFuture.failedFuture(e);
        }
        return request.getEntriesCount() == 0
                ? reply
                : reply.handle((answer, failure) -> acknowledge(request, answer, failure));
    }

    /** Unless the log holds the previous entry, Ratis could commit a deposed leader's entry at that index. */
    private CompletableFuture<AppendEntriesReplyProto> passHeartbeat(AppendEntriesRequestProto request)
            throws IOException {
        boolean matches = request.hasPreviousLog() && holds(TermIndex.valueOf(request.getPreviousLog()));
        return toRatis(matches ? request : committingAtMost(request, RaftLog.INVALID_LOG_INDEX));
    }

    private CompletableFuture<AppendEntriesReplyProto> passEntries(AppendEntriesRequestProto request)
            throws IOException {
        LogEntryProto last = request.getEntries(request.getEntriesCount() - 1);
        // A retransmitted entry makes Ratis forget the configuration of a later entry, so pass it as a heartbeat.
        if (division.getRaftConf().getLogEntryIndex() > last.getIndex() && holds(TermIndex.valueOf(last))) {
            return asHeartbeat(request, TermIndex.valueOf(last));
        }
        // With no previous entry, Ratis would commit one entry more than the request has.
        return toRatis(request.hasPreviousLog() ? request : committingAtMost(request, last.getIndex()));
    }

    private AppendEntriesReplyProto acknowledge(
            AppendEntriesRequestProto request, AppendEntriesReplyProto reply, @Nullable Throwable failure) {
        if (failure != null) {
            if (request.hasPreviousLog()
                    && division.getInfo().isAlive()
                    && failures.incrementAndGet() >= MAX_FAILURES) {
                onStuck.accept(RatisServerFactory.rootOf(failure));
            }
            throw new CompletionException(failure);
        }
        failures.set(0);
        if (reply.getResult() == AppendResult.SUCCESS) {
            // A deposed leader can be sent its own entries while it still writes them, and Ratis would not wait.
            if (reply.getMatchIndex() > log.getFlushIndex()) {
                throw new CompletionException(new IOException("Those entries are not fsynced yet."));
            }
            stateMachine.integrityMonitor().acknowledging(reply.getMatchIndex() + 1);
        }
        return reply;
    }

    private boolean holds(TermIndex entry) {
        return log.isOpened() && log.contains(entry);
    }

    private static AppendEntriesRequestProto committingAtMost(AppendEntriesRequestProto request, long index) {
        return request.toBuilder()
                .setLeaderCommit(Math.min(request.getLeaderCommit(), index))
                .build();
    }

    private CompletableFuture<AppendEntriesReplyProto> asHeartbeat(AppendEntriesRequestProto repeat, TermIndex last)
            throws IOException {
        return toRatis(repeat.toBuilder()
                        .clearEntries()
                        .setPreviousLog(last.toProto())
                        .build())
                .thenApply(reply -> {
                    AppendEntriesReplyProto.Builder answer = reply.toBuilder().setIsHearbeat(false);
                    if (reply.getResult() == AppendResult.SUCCESS) {
                        answer.setMatchIndex(last.getIndex()).setNextIndex(last.getIndex() + 1);
                    }
                    return answer.build();
                });
    }

    private CompletableFuture<AppendEntriesReplyProto> toRatis(AppendEntriesRequestProto request) throws IOException {
        return ((RaftServerAsynchronousProtocol) division).appendEntriesAsync(request);
    }
}
