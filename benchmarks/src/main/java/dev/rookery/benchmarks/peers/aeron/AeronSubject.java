package dev.rookery.benchmarks.peers.aeron;

import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.peers.ReplicaMap;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/** Aeron Cluster with a synced log. Each write is one message, and one record of the log. It takes no snapshots. */
public final class AeronSubject implements StoreSubject {
    @Override
    public String name() {
        return "aeron";
    }

    @Override
    public List<String> jvmOptions() {
        return List.of(
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
                "-Djava.net.preferIPv4Stack=true",
                "-Dagrona.disable.bounds.checks=true");
    }

    @Override
    public List<String> modes() {
        return IdleModes.NAMES;
    }

    @Override
    public StoreCluster start(ReplicaResources site) throws IOException, InterruptedException {
        IdleModes idle = new IdleModes();
        AeronGroup group = new AeronGroup(site.memoryDirectory(), idle);
        List<ReplicaMap> replicas = Stream.generate(ReplicaMap::new)
                .limit(ReplicaResources.REPLICAS)
                .toList();
        CountDownLatch joined = new CountDownLatch(replicas.size());
        for (int member = 0; member < replicas.size(); member++) {
            group.startMember(member, new MapService(replicas.get(member), joined));
        }
        joined.await();
        return new Running(idle, replicas, new PollingClient(group.clientContext(), idle.newStrategy(), replicas));
    }

    private record Running(IdleModes idle, List<ReplicaMap> replicas, PollingClient client) implements StoreCluster {
        @Override
        public List<StoreClient> clients() {
            return List.of(client);
        }

        @Override
        public boolean replicasAgree() {
            return ReplicaMap.agree(replicas, client.acknowledged());
        }

        @Override
        public void resume(String mode) {
            idle.resume(mode);
        }

        @Override
        public void pause() {
            idle.pause();
        }
    }
}
