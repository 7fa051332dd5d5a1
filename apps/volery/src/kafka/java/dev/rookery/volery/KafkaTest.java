package dev.rookery.volery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.LocalCluster;
import dev.rookery.internal.testsupport.JavaCommand;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A stock broker in ZooKeeper mode, in a process of its own, on three partitions. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class KafkaTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String TOPIC = "letters";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    @Test
    void aBrokerKeepsATopicAndItsMessagesWhenItAndVoleryRestart() throws Exception {
        int port = freePort();
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", "127.0.0.1:" + port, "group.id", "readers", "auto.offset.reset", "earliest");
        try (LocalCluster cluster = LocalCluster.of(Volery::new)
                .partitions(3)
                .replicas(1)
                .configure(c -> c.engine("raft"))
                .start()) {
            try (Gateway gateway = Gateway.of(cluster.config()).start();
                    Broker broker = start(gateway, port);
                    Admin admin = Admin.create(settings)) {
                admin.createTopics(List.of(new NewTopic(TOPIC, 3, (short) 1)))
                        .all()
                        .get();
                produce(settings, List.of("a", "b", "c"));
            }
            cluster.config().nodes().forEach(node -> cluster.restart(node.name()));

            try (Gateway gateway = Gateway.of(cluster.config()).start();
                    Broker broker = start(gateway, port);
                    Admin admin = Admin.create(settings)) {
                produce(settings, List.of("d", "e"));
                assertThat(consume(settings, 5)).containsExactlyInAnyOrder("a", "b", "c", "d", "e");

                admin.deleteTopics(List.of(TOPIC)).all().get();
                await().atMost(PATIENCE)
                        .until(() -> admin.listTopics().names().get().isEmpty());
            }
        }
    }

    private record Broker(Process process) implements AutoCloseable {
        @Override
        public void close() {
            process.destroy();
            process.onExit().join();
        }
    }

    private Broker start(Gateway gateway, int port) throws IOException {
        Path file = Files.write(
                directory.resolve("server.properties"),
                List.of(
                        "broker.id=1",
                        "zookeeper.connect=" + gateway.connectString() + "/kafka",
                        "listeners=PLAINTEXT://127.0.0.1:" + port,
                        "log.dirs=" + directory.resolve("logs"),
                        "auto.create.topics.enable=false",
                        "group.initial.rebalance.delay.ms=0",
                        "offsets.topic.num.partitions=3",
                        "offsets.topic.replication.factor=1"));
        return new Broker(JavaCommand.of(List.of("-XX:TieredStopAtLevel=1"), "kafka.Kafka", List.of(file.toString()))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        directory.resolve("broker.log").toFile()))
                .start());
    }

    private static void produce(Map<String, Object> settings, List<String> letters) throws Exception {
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (String letter : letters) {
                producer.send(new ProducerRecord<>(TOPIC, letter, letter)).get();
            }
        }
    }

    private static List<String> consume(Map<String, Object> settings, int count) {
        List<String> letters = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(TOPIC));
            while (letters.size() < count) {
                consumer.poll(PATIENCE).forEach(record -> letters.add(record.value()));
            }
        }
        return letters;
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
