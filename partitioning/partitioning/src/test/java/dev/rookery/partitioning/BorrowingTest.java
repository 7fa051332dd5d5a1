package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.Execution;
import dev.rookery.ListKeys;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.ProxiedCluster;
import dev.rookery.StateMachine;
import dev.rookery.internal.testsupport.TcpProxy;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Partition 0 has most of each command's keys, and borrows from partition 1. The proxies count what that takes. */
class BorrowingTest {
    private static final int LARGE = 100_000;
    private static final AtomicInteger RUNS = new AtomicInteger();

    private static ProxiedCluster cluster;
    private static Client client;

    static final class Row extends PRObject {
        byte[] body = {};
    }

    /** Under the key, it removes and stores rows, and then gives the first two names. */
    record Edit(String key, List<String> removed, List<String> stored, int bytes) implements Command<List<String>> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("0a", "0b", key);
        }
    }

    /** Stores a large row at partition 0, and reads one row of the key. */
    record Peek(String key, String name) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("0a", "0b").and(Footprint.readsObject(key, name));
        }
    }

    static final class Rows extends StateMachine {
        Rows() {
            stores(Row.class);
            on(Edit.class, edit -> {
                edit.removed().forEach(name -> delete(edit.key(), name));
                edit.stored().forEach(name -> put(edit.key(), name, row(edit.bytes())));
                return List.copyOf(scan(Row.class, edit.key(), "", null, 2).keySet());
            });
            on(Peek.class, peek -> {
                RUNS.incrementAndGet();
                put("0a", row(LARGE));
                return read(Row.class, peek.key(), peek.name()).body.length;
            });
        }

        @Override
        public PartitioningOracle oracle() {
            return new Registers().oracle();
        }

        private static Row row(int bytes) {
            Row row = new Row();
            row.body = new byte[bytes];
            return row;
        }
    }

    @BeforeAll
    static void start() {
        cluster = ProxiedCluster.start(2, node -> new Rows(), settings -> settings.execution(Execution.BORROW));
        client = cluster.directClient().connect();
    }

    @AfterAll
    static void replicasAgreeInTheEnd() {
        try (ProxiedCluster closing = cluster) {
            client.close();
            closing.awaitAgreement();
        }
    }

    @Test
    void onlyTheBorrowerRunsTheHandlerAndOnlyTheObjectsNeededTravel() {
        client.call(new Edit("1peek", List.of(), List.of("a", "b", "c"), LARGE));
        client.call(new Edit("1peek", List.of(), List.of("a"), 10));
        client.call(new Peek("1peek", "a"));
        client.call(new ListKeys("", 1));
        cluster.awaitAgreement();
        long before = bytesBetween();
        RUNS.set(0);

        assertThat(client.call(new Peek("1peek", "a"))).isEqualTo(10);

        cluster.awaitAgreement();
        assertThat(bytesBetween() - before).isLessThan(LARGE / 10);
        assertThat(RUNS).as("once on each of the borrower's replicas").hasValue(3);
    }

    @Test
    void aScanOfALendersKeyShowsTheCommandsOwnChanges() {
        assertThat(client.call(new Edit("1scan", List.of(), List.of("b", "c", "d", "e"), 1)))
                .containsExactly("b", "c");
        assertThat(client.call(new Edit("1scan", List.of("b", "c"), List.of("z"), 1)))
                .containsExactly("d", "e");
        assertThat(client.call(new Edit("1scan", List.of("e"), List.of("a"), 1)))
                .containsExactly("a", "d");
        assertThat(client.call(new Edit("1scan", List.of("a"), List.of(), 1))).containsExactly("d", "z");
    }

    @Test
    void aCommandThatWritesTooMuchToGoBackFailsAndIsUndone() {
        assertThatThrownBy(() -> client.call(new Edit("1much", List.of(), List.of("a", "b"), 2_200_000)))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContainingAll("another partition", "over the limit");

        assertThat(client.call(new Edit("1much", List.of(), List.of(), 0))).isEmpty();
    }

    private static long bytesBetween() {
        return TcpProxy.bytes(cluster.between(0, 1)) + TcpProxy.bytes(cluster.between(1, 0));
    }
}
