package dev.rookery.faults;

import dev.rookery.internal.testsupport.TcpProxy;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** The {@link Fault}s that break links between nodes. */
final class LinkFaults {
    private LinkFaults() {}

    static void isolateLeader(FaultTrial trial) throws Exception {
        isolate(trial, trial.leader());
    }

    static void isolateFollower(FaultTrial trial) throws Exception {
        isolate(trial, trial.follower());
    }

    static void separatePartitions(FaultTrial trial) throws Exception {
        trial.cluster.links.spoil(ProxiedLinks.Route::crossesPartitions, anyBreak(trial));
        trial.linger();
        trial.cluster.links.heal();
    }

    /** So some links work one way only, and there may be no majority. */
    static void breakHalfTheLinks(FaultTrial trial) throws Exception {
        int salt = trial.random.nextInt();
        trial.cluster.links.spoil(
                route -> new SplittableRandom(route.toString().hashCode() + salt).nextBoolean(), anyBreak(trial));
        trial.linger();
        trial.cluster.links.heal();
    }

    /** From all other nodes, but not from the clients. */
    private static void isolate(FaultTrial trial, String node) throws Exception {
        try (AutoCloseable reads = trial.traffic.readAt(node)) {
            trial.cluster.links.spoil(
                    route -> route.touches(node), trial.random.nextBoolean() ? TcpProxy::cut : TcpProxy::stall);
            trial.traffic.awaitProgress();
            trial.linger();
            trial.cluster.links.heal();
        }
    }

    private static Consumer<TcpProxy> anyBreak(FaultTrial trial) {
        return trial.anyOf(List.<Consumer<TcpProxy>>of(TcpProxy::cut, TcpProxy::stall, TcpProxy::loseReplies));
    }
}
