package dev.rookery.internal.bftsmart;

import bftsmart.consensus.Consensus;
import bftsmart.consensus.Epoch;
import bftsmart.consensus.TimestampValuePair;
import bftsmart.consensus.messages.ConsensusMessage;
import bftsmart.consensus.roles.Acceptor;
import bftsmart.reconfiguration.ServerViewController;
import bftsmart.tom.core.ExecutionManager;
import bftsmart.tom.leaderchange.CertifiedDecision;
import bftsmart.tom.leaderchange.CollectData;
import bftsmart.tom.leaderchange.LCManager;
import java.util.Arrays;
import java.util.HashSet;

/** Fixes BFT-SMaRt's crash mode where it can lose a decision, hang or grow without bound. */
privileged aspect CrashMode {
    /**
     * A vote carries its regency. The original accepts proposals in epoch 0 only, whoever leads, so a leader change
     * cannot tell a deposed leader's value from the value that its successor had decided. {@code ModSmart} has checked
     * the sender and the regency.
     */
    void around(Acceptor acceptor, Epoch epoch, ConsensusMessage proposal):
            execution(void Acceptor.proposeReceived(..)) && this(acceptor) && args(epoch, proposal) {
        epoch.getConsensus().setETS(epoch.getTimestamp());
        acceptor.executePropose(epoch, proposal.getValue());
    }

    /** An epoch starts without votes. The original shares them with all earlier epochs, which it creates by recursion. */
    Epoch around(Consensus consensus, ServerViewController view):
            withincode(Epoch.new(..)) && call(* Consensus.getEpoch(..)) && target(consensus) && args(*, view) {
        return new Epoch(view, consensus, 0);
    }

    /** Votes may overtake the proposal. The original then decides without a value, and spins for ever. */
    void around(Epoch epoch, byte[] digest): execution(void Acceptor.computeAccept(..)) && args(*, epoch, digest) {
        if (Arrays.equals(digest, epoch.propValueHash)) {
            proceed(epoch, digest);
        }
    }

    /**
     * A new leader must propose the latest value that anyone in its quorum voted for. The original is bound only by a
     * value that a majority reports, although the quorum may hold just one of the replicas that decided it.
     */
    byte[] around(HashSet<CollectData> collects): execution(* LCManager.getBindValue(..)) && args(collects) {
        TimestampValuePair latest = null;
        for (CollectData collect : collects) {
            for (TimestampValuePair vote : collect.getWriteSet()) {
                if (latest == null || vote.getTimestamp() > latest.getTimestamp()) {
                    latest = vote;
                }
            }
        }
        return latest == null ? null : latest.getValue();
    }

    /** By that rule, any majority either binds a value or leaves the leader free. */
    boolean around(LCManager manager, HashSet<CollectData> collects):
            (execution(* LCManager.sound(..)) || execution(* LCManager.unbound(..))) && this(manager) && args(collects) {
        return manager.SVController.getStaticConf().isBFT()
                ? proceed(manager, collects)
                : collects.size() > manager.SVController.getQuorum();
    }

    /** That rule needs only a replica's latest vote, which bounds the size of leader change messages. */
    before(Consensus consensus): execution(void Consensus.addWritten(..)) && this(consensus) {
        consensus.writeSet.clear();
    }

    /** The original copies the value into a BigInteger. */
    int around(TimestampValuePair vote): execution(int TimestampValuePair.hashCode()) && this(vote) {
        return vote.getTimestamp();
    }

    /**
     * A regency opens after its leader's last decision. The leader accepts a report only once it has the sender's
     * decisions, so its own last decision is the highest; the original would compare ids, which wrap around.
     */
    CertifiedDecision around(LCManager manager): execution(* LCManager.getHighestLastCID(..)) && this(manager) {
        return new CertifiedDecision(manager.currentLeader, manager.tomLayer.getLastExec(), null, null);
    }

    /** The original counts through all ids since the last call, which takes seconds after a jump. */
    Object around(ExecutionManager manager, int id):
            execution(* ExecutionManager.removeConsensus(int)) && this(manager) && args(id) {
        return manager.consensuses.remove(id);
    }
}
