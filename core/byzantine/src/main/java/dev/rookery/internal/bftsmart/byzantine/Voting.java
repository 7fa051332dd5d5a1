package dev.rookery.internal.bftsmart.byzantine;

import bftsmart.communication.ServerCommunicationSystem;
import bftsmart.communication.SystemMessage;
import bftsmart.consensus.Consensus;
import bftsmart.consensus.Epoch;
import bftsmart.consensus.TimestampValuePair;
import bftsmart.consensus.messages.ConsensusMessage;
import bftsmart.consensus.messages.MessageFactory;
import bftsmart.consensus.roles.Acceptor;
import bftsmart.reconfiguration.ServerViewController;
import bftsmart.reconfiguration.util.HostsConfig;
import bftsmart.reconfiguration.util.TOMConfiguration;
import bftsmart.reconfiguration.views.MemoryBasedViewStorage;
import bftsmart.reconfiguration.views.View;
import bftsmart.tom.core.ExecutionManager;
import bftsmart.tom.core.TOMLayer;
import bftsmart.tom.leaderchange.CollectData;
import bftsmart.tom.leaderchange.LCManager;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashSet;
import java.util.Properties;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * BFT-SMaRt's consensus on one position at a time, and its rule for what a new leader may propose. The values are entry
 * hashes. The caller passes only votes of the current regency.
 */
final class Voting {
    private static final int ID = 1;

    private final ServerViewController view;
    private final Acceptor acceptor;
    private final ExecutionManager instances;
    private final LCManager rule;

    /** @param votes gets this replica's own votes */
    Voting(int self, int size, BiConsumer<ByzantineMessage.Kind, EntryHash> votes) {
        Properties properties = new Properties();
        properties.setProperty("system.servers.num", Integer.toString(size));
        properties.setProperty("system.bft", "true");
        view = new ServerViewController(
                new TOMConfiguration(self, "", properties, new HostsConfig()),
                new MemoryBasedViewStorage(
                        new View(0, IntStream.range(0, size).toArray(), (size - 1) / 3, new InetSocketAddress[size])));
        ServerCommunicationSystem communication = communication(votes);
        acceptor = new Acceptor(communication, new MessageFactory(self), view);
        instances = new ExecutionManager(view, acceptor, null, self);
        TOMLayer tom = new TOMLayer(instances, null, null, acceptor, communication, view, null);
        acceptor.setExecutionManager(instances);
        acceptor.setTOMLayer(tom);
        instances.setTOMLayer(tom);
        tom.setLastExec(ID - 1);
        rule = tom.getSynchronizer().getLCManager();
    }

    private ServerCommunicationSystem communication(BiConsumer<ByzantineMessage.Kind, EntryHash> votes) {
        try {
            return new ServerCommunicationSystem(view, null) {
                @Override
                public void send(int[] peers, SystemMessage message) {
                    ConsensusMessage vote = (ConsensusMessage) message;
                    votes.accept(
                            vote.getType() == MessageFactory.WRITE
                                    ? ByzantineMessage.Kind.WRITE
                                    : ByzantineMessage.Kind.ACCEPT,
                            EntryHash.from(vote.getValue()));
                }
            };
        } catch (Exception e) {
            throw new IllegalStateException("BFT-SMaRt cannot start. Is an unpatched copy on the classpath?", e);
        }
    }

    void nextPosition() {
        instances.removeConsensus(ID);
    }

    /** Votes for the leader's entry. Call at most once for a position in each regency. */
    void write(int regency, EntryHash entry) {
        acceptor.processMessage(new ConsensusMessage(MessageFactory.PROPOSE, ID, regency + 1, 0, entry.bytes()));
    }

    /** Counts a peer's first WRITE or ACCEPT, and ignores any other. */
    void count(int peer, ByzantineMessage vote) {
        Epoch epoch = instances.getConsensus(ID).getEpoch(vote.regency() + 1, view);
        boolean write = vote.kind() == ByzantineMessage.Kind.WRITE;
        if (!(write ? epoch.isWriteSetted(peer) : epoch.isAcceptSetted(peer))) {
            acceptor.processMessage(new ConsensusMessage(
                    write ? MessageFactory.WRITE : MessageFactory.ACCEPT, ID, epoch.getTimestamp(), peer, vote.body()));
        }
    }

    @Nullable
    EntryHash decision() {
        Consensus consensus = instances.getConsensus(ID);
        return consensus.isDecided() ? EntryHash.from(consensus.getDecisionEpoch().propValue) : null;
    }

    /** Whether the reports show that no earlier regency has decided anything at that position. */
    boolean isUnbound(Collection<StopData> reports, long position) {
        return rule.unbound(collects(reports, position));
    }

    /**
     * Whether the reports show that no earlier regency has decided another entry, and that a correct replica has voted
     * for this entry.
     */
    boolean binds(Collection<StopData> reports, long position, EntryHash entry) {
        HashSet<CollectData> collects = collects(reports, position);
        return collects.stream()
                .anyMatch(collect -> rule.binds(collect.getQuorumWrites().getTimestamp(), entry.bytes(), collects));
    }

    /** A report from a later position says nothing about this one. A report from an earlier position means no vote. */
    @SuppressWarnings("NonApiType") // BFT-SMaRt's methods take a HashSet.
    private static HashSet<CollectData> collects(Collection<StopData> reports, long position) {
        HashSet<CollectData> collects = new HashSet<>();
        for (StopData report : reports) {
            if (report.position() <= position) {
                boolean here = report.position() == position;
                HashSet<TimestampValuePair> written = new HashSet<>();
                report.written().stream().filter(vote -> here).forEach(vote -> written.add(pair(vote)));
                collects.add(new CollectData(
                        report.replica(), ID, report.regency(), pair(here ? report.accepted() : null), written));
            }
        }
        return collects;
    }

    private static TimestampValuePair pair(StopData.@Nullable Vote vote) {
        TimestampValuePair pair = vote == null
                ? new TimestampValuePair(0, new byte[0])
                : new TimestampValuePair(vote.epoch(), vote.entry().bytes());
        pair.setHashedValue(pair.getValue());
        return pair;
    }
}
