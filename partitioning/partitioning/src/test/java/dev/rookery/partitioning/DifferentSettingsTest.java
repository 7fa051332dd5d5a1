package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementKind;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** Two partitions have the same code, and charge different fees for a payment. */
class DifferentSettingsTest {
    record Pay(String from, String to) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from, to);
        }
    }

    record Total() implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads("0a", "1a");
        }
    }

    static final class Account extends PRObject {
        long cents;
    }

    static final class Bank extends StateMachine {
        Bank(IntSupplier fee) {
            stores(Account.class);
            onVoid(Pay.class, pay -> {
                write(Account.class, pay.from()).cents -= 100 + fee.getAsInt();
                write(Account.class, pay.to()).cents += 100 + fee.getAsInt();
            });
            on(Total.class, total -> readExisting(Account.class, "0a").cents + readExisting(Account.class, "1a").cents);
        }

        @Override
        public PartitioningOracle oracle() {
            return key -> key.charAt(0) % 2;
        }
    }

    @Test
    void aFeeThatTheServiceHoldsMakesAndLosesNoMoney() {
        VirtualPartitions cluster = new VirtualPartitions(PlacementKind.STATIC, withFee(1), withFee(2));

        cluster.call(new Pay("0a", "1a"));

        assertThat(cluster.call(new Total())).isEqualTo("0");
        assertThat(cluster.replica(0).status().problem()).isEmpty();
    }

    @Test
    void aFeeThatNoBuildCoversIsReported() {
        VirtualPartitions cluster = new VirtualPartitions(
                PlacementKind.STATIC, new Bank(new AtomicInteger(1)::get), new Bank(new AtomicInteger(2)::get));

        cluster.call(new Pay("0a", "1a"));

        assertThat(cluster.replica(0).status().problem()).contains("Pay", "other writes at partition 1");
    }

    private static Bank withFee(int fee) {
        return new Bank(() -> fee);
    }
}
