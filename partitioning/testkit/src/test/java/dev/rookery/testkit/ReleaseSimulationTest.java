package dev.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementKind;
import dev.rookery.Row;
import dev.rookery.StateMachine;
import dev.rookery.Table;
import dev.rookery.WireName;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What the kit tells the author of a service about its next release. */
class ReleaseSimulationTest {
    static final class Account extends PRObject {
        long cents;
    }

    @WireName("Account")
    static final class AccountWithFees extends PRObject {
        long cents;
        Long fees;
    }

    @WireName("Account")
    static final class AccountWithBalance extends PRObject {
        long balance;
    }

    record Balance(long cents) {}

    record Pay(String from, String to) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from, to);
        }
    }

    record Fees(String account) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(account);
        }
    }

    static class Bank extends StateMachine {
        Bank() {
            stores(Account.class);
            on(Pay.class, pay -> {
                write(Account.class, pay.to()).cents += 10;
                return write(Account.class, pay.from()).cents -= 10;
            });
        }
    }

    static class BankWithFees extends StateMachine {
        BankWithFees() {
            stores(AccountWithFees.class);
            on(Pay.class, pay -> {
                write(AccountWithFees.class, pay.to()).cents += 10;
                AccountWithFees payer = write(AccountWithFees.class, pay.from());
                payer.fees = feesOf(payer) + 1;
                return payer.cents -= 11;
            });
            on(Fees.class, fees -> feesOf(readExisting(AccountWithFees.class, fees.account())));
        }

        long feesOf(AccountWithFees account) {
            return account.fees == null ? 0 : account.fees;
        }
    }

    private static final Workload PAYMENTS = Workload.of(
            LongStream.range(0, 4)
                    .mapToObj(index -> new Pay("a" + index, "a" + (index + 4)))
                    .toList(),
            ReleaseSimulationTest::pay,
            bank -> {});
    private static final Simulation BANK =
            Simulation.of(Bank::new, PAYMENTS).withPartitions(2).withCommands(40);

    @Test
    void aChangedHandlerWithANewFieldAndANewCommandIsReleasedAndSometimesRolledBack() {
        AtomicInteger checks = new AtomicInteger();
        Workload newer = Workload.of(
                List.of(),
                random -> random.nextBoolean() ? pay(random) : new Fees("a" + random.nextInt(8)),
                bank -> checks.addAndGet(bank.call(new Fees("a0")) >= 0 ? 1 : 0));
        Simulation release = BANK.withSettings(config -> config.placement(PlacementKind.STATIC))
                .withRelease(BankWithFees::new, newer);

        List<Integer> switches = LongStream.rangeClosed(1, 10)
                .mapToObj(seed -> release.run(seed).switches())
                .toList();

        assertThat(release.schemaProblems()).isEmpty();
        assertThat(switches).allMatch(count -> count >= 2).anyMatch(count -> count > 2);
        assertThat(checks).hasValue(10);
    }

    @Test
    void aReleaseThatMovesObjectsIntoATablePasses() {
        Table<String, Balance> balances = Table.of("balances", String.class, Balance.class);
        Simulation release = BANK.withRelease(() -> new StateMachine() {
            {
                migrates(
                        Account.class,
                        balances,
                        (key, name, old) -> List.of(new Row<>("main", new Balance(old.cents))));
                on(Pay.class, pay -> {
                    add(pay.to(), 10);
                    return add(pay.from(), -10);
                });
            }

            private long add(String key, long cents) {
                long sum = rows(balances, key).get("main").cents() + cents;
                rows(balances, key).put("main", new Balance(sum));
                return sum;
            }
        });

        assertThat(LongStream.rangeClosed(1, 4).mapToObj(release::run)).allMatch(report -> report.switches() >= 2);
    }

    @Test
    void anUndeclaredRenameIsReportedWithItsField() {
        Simulation release = BANK.withRelease(() -> new StateMachine() {
            {
                stores(AccountWithBalance.class);
                on(Pay.class, pay -> write(AccountWithBalance.class, pay.to()).balance += 10);
            }
        });

        assertThat(release.schemaProblems()).singleElement().asString().contains("Version 2", "cents");
        assertThatThrownBy(() -> release.run(1))
                .isInstanceOf(SimulationFailure.class)
                .hasMessageContainingAll("schema check", "cents");
    }

    @Test
    void aHandlerThatFailsOnTheObjectsOfTheEarlierVersionIsNamed() {
        Simulation release = BANK.withRelease(() -> new BankWithFees() {
            @Override
            long feesOf(AccountWithFees account) {
                return account.fees;
            }
        });

        assertThatThrownBy(() -> LongStream.rangeClosed(1, 5).forEach(release::run))
                .isInstanceOf(SimulationFailure.class)
                .hasMessageContainingAll("Pay", "NullPointerException");
    }

    @Test
    void anOracleThatMovesStoredKeysIsNamed() {
        Simulation release = BANK.withRelease(() -> new Bank() {
            @Override
            public PartitioningOracle oracle() {
                return key -> PartitioningOracle.byHash().slot(key) + 1;
            }
        });

        assertThatThrownBy(() -> release.run(1))
                .isInstanceOf(SimulationFailure.class)
                .hasMessageContaining("oracle");
    }

    @Test
    void aReleaseThatCannotBeSimulatedIsRefused() {
        assertThatThrownBy(() -> BANK.withRelease(Bank::new).run(1))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("Versions 1 and 2", "serviceVersion()");
        assertThatThrownBy(() -> BANK.withRelease(BankWithFees::new)
                        .withReplicas(1)
                        .withSettings(config -> config.engine("bft-smart"))
                        .run(1))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("at least 3 replicas");
    }

    private static Command<?> pay(RandomGenerator random) {
        return new Pay("a" + random.nextInt(8), "a" + random.nextInt(8));
    }
}
