package dev.rookery.internal.raft;

import dev.rookery.internal.socket.SocketLoop;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * Appends the host's proposals to a leader's log, in their order, on the loop. It leaves out Ratis's path for clients,
 * which keeps a retry cache and a reply for each entry. Any thread may call it.
 */
final class Proposer {
    /** The limit on the entries that wait, and also on those that are appended and not yet delivered. */
    static final int MAX_ENTRIES = 4096;

    private record Proposal(long term, ByteString entry) {}

    private record Appended(long term, long index, int bytes) {}

    private final RaftServer.Division division;
    private final RatisStateMachine stateMachine;
    private final SocketLoop loop;
    private final CommitFastPath commits;
    private final Runnable sendToFollowers;
    private final long maxBytes;
    private final ClientId clientId = ClientId.randomId();
    private final BlockingQueue<Proposal> waiting = new ArrayBlockingQueue<>(MAX_ENTRIES);
    private final AtomicLong waitingBytes = new AtomicLong();
    private final AtomicBoolean appendIsDue = new AtomicBoolean();

    /** This field and the next two are for the loop's thread. */
    private final Queue<Appended> undelivered = new ArrayDeque<>();

    private long undeliveredBytes;
    private long callId;

    Proposer(RatisServerFactory.Started server, RatisStateMachine stateMachine, Runnable send, long maxBytes) {
        this.division = server.division();
        this.stateMachine = stateMachine;
        this.loop = server.transport().loop();
        this.commits = server.commits();
        this.sendToFollowers = send;
        this.maxBytes = maxBytes;
    }

    /** Does not block. The proposal is dropped if too many are open, or if the term changes first. */
    void propose(byte[] entry) {
        Proposal proposal = new Proposal(division.getInfo().getCurrentTerm(), UnsafeByteOperations.unsafeWrap(entry));
        if (waitingBytes.addAndGet(entry.length) <= maxBytes && waiting.offer(proposal)) {
            appendSoon();
        } else {
            waitingBytes.addAndGet(-entry.length);
        }
    }

    /** Delays proposals during a leadership transfer, since a further entry would make the successor lose. */
    void pause() {
        // An append that is under way holds this lock.
        synchronized (division) {
            commits.transferStarted();
        }
    }

    void resume() {
        commits.transferEnded();
        appendSoon();
    }

    private void appendSoon() {
        if (!appendIsDue.getAndSet(true)) {
            loop.execute(this::appendWaiting);
        }
    }

    private void appendWaiting() {
        appendIsDue.set(false);
        // Ratis changes the term and the role under this lock.
        synchronized (division) {
            // Later proposals have a task of their own, so a host that never stops cannot hold up the loop.
            for (int count = commits.isTransferring() ? 0 : waiting.size(); count > 0; count--) {
                Proposal next = waiting.remove();
                waitingBytes.addAndGet(-next.entry().size());
                DivisionInfo info = division.getInfo();
                if (info.isLeader() && info.isLeaderReady() && info.getCurrentTerm() == next.term() && hasRoom(next)) {
                    append(next);
                }
            }
        }
        sendToFollowers.run();
    }

    private boolean hasRoom(Proposal next) {
        for (Appended first = undelivered.peek();
                first != null && (first.term() != next.term() || first.index() < stateMachine.position());
                first = undelivered.peek()) {
            undeliveredBytes -= undelivered.remove().bytes();
        }
        return undelivered.size() < MAX_ENTRIES
                && undeliveredBytes + next.entry().size() <= maxBytes;
    }

    private void append(Proposal proposal) {
        TransactionContext transaction = TransactionContext.newBuilder()
                .setStateMachine(stateMachine)
                .setClientRequest(RaftClientRequest.newBuilder()
                        .setClientId(clientId)
                        .setServerId(division.getId())
                        .setGroupId(division.getMemberId().getGroupId())
                        .setCallId(++callId)
                        .setMessage(Message.valueOf(proposal.entry()))
                        .setType(RaftClientRequest.writeRequestType())
                        .build())
                .build();
        RaftLog log = division.getRaftLog();
        try {
            long index = log.append(proposal.term(), transaction);
            undelivered.add(
                    new Appended(proposal.term(), index, proposal.entry().size()));
            undeliveredBytes += proposal.entry().size();
        } catch (StateMachineException | IllegalStateException e) {
            if (log.isOpened()) {
                throw new IllegalStateException("The log refuses an entry.", e);
            }
        }
    }
}
