package dev.rookery.internal.byzantine;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensusNode;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.plugins.ByzantineProvider;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Signer;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;

/** Byzantine mode on BFT-SMaRt's consensus. The core finds this class with {@link java.util.ServiceLoader}. */
public final class BftSmartByzantineProvider implements ByzantineProvider {
    @Override
    public String guarantees() {
        return "Byzantine mode is experimental: it is slow, nobody has audited it, and it rests on a 2019 build of"
                + " BFT-SMaRt. Data is kept in memory only, and lasts while at most f of a partition's 3f + 1 replicas"
                + " are faulty, down or catching up.";
    }

    @Override
    public Replica startReplica(
            ClusterConfig config,
            Node self,
            StateMachine machine,
            Environment environment,
            Signer signer,
            BiConsumer<Integer, String> links) {
        return ByzantineReplica.start(config, self, machine, environment, signer, ByzantineConsensusNode::new, links);
    }

    @Override
    public EventLoop clientLoop(
            EventLoop loop, ClusterConfig config, Signer signer, LongSupplier wallMillis, LongSupplier nonce) {
        return new QuorumLoop(loop, config, signer, wallMillis, nonce);
    }
}
