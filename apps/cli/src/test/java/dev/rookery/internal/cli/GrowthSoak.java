package dev.rookery.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.BackgroundLoad;
import dev.rookery.Client;
import dev.rookery.ClusterStatus;
import dev.rookery.Clusters;
import dev.rookery.Node;
import dev.rookery.apps.exchange.Exchange;
import dev.rookery.apps.exchange.ExchangeWorkload;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.testkit.Workload;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The exchange grows from one partition to two, with a process for each node and for the operator's command. */
class GrowthSoak {
    private static final int REPLICAS = Integer.getInteger("replicas", 3);
    private static final int TRADERS = 8;
    private static final int COMMANDS_PER_PHASE = 1500;

    @Test
    void noCommandFailsThoughTheOperatorsCommandIsKilledAndRunAgain(@TempDir Path directory) throws Exception {
        try (Servers servers = new Servers(directory, 1, REPLICAS)) {
            servers.set("app", "exchange");
            servers.set("leader-timeout", "5s");
            start(servers, 0);
            Workload workload = new ExchangeWorkload(4, TRADERS);
            try (Client client = Client.builder(servers.config())
                    .oracle(new Exchange().oracle())
                    .timeout(Servers.PATIENCE)
                    .connect()) {
                workload.setUp().forEach(client::call);
                try (BackgroundLoad load = new BackgroundLoad(TRADERS, index -> {
                    Workload.User trader = workload.user(index, 1);
                    return () -> trader.receive(client.call(trader.next()));
                })) {
                    load.awaitSteps(COMMANDS_PER_PHASE);
                    ClusterFileEditor.keepInitialPartitions(servers.file);
                    ClusterFileEditor.add(servers.file, LoopbackNodes.nodes(1, 2, REPLICAS));
                    start(servers, 1);

                    addPartition(servers);
                    Clusters.eventually(
                            () -> ClusterStatus.fetch(servers.config()).epoch() > 0);
                    servers.kill("operator");
                    workload.check(client::call);
                    assertThat(addPartition(servers).waitFor())
                            .as(() -> servers.log("operator"))
                            .isZero();

                    load.awaitSteps(COMMANDS_PER_PHASE);
                    System.out.println(load.steps() + " commands, and none failed");
                }
                workload.check(client::call);
            }
            assertThat(ClusterStatus.fetch(servers.config()).byPartition())
                    .hasSize(2)
                    .allMatch(leader -> leader.keys() > 0);
            servers.awaitAgreement();
        }
    }

    private static void start(Servers servers, int partition) throws IOException {
        for (Node node : servers.config().nodes(partition)) {
            servers.start(node.name());
        }
    }

    private static Process addPartition(Servers servers) throws IOException {
        return servers.rookery("operator", "partitions", "add", "1", "--config", servers.file.toString());
    }
}
