package dev.rookery;

import static dev.rookery.Clusters.PATIENCE;
import static dev.rookery.Clusters.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** A version of a service that cannot read all that another has stored must say so, and lose nothing. */
@Execution(CONCURRENT)
class NewReleaseTest {
    record Deposit(long cents) implements Command<Void> {}

    @WireName("Deposit")
    record LimitedDeposit(long cents) implements Command<Void> {
        LimitedDeposit {
            if (cents > 500) {
                throw new IllegalArgumentException("over the limit");
            }
        }
    }

    @WireName("Deposit")
    record RenamedDeposit(long amount) implements Command<Void> {}

    @WireName("Deposit")
    record AliasedDeposit(@JsonAlias("cents") long amount) implements Command<Void> {}

    record Balance() implements Command<Long> {}

    static final class Account extends PRObject {
        long cents;
    }

    @WireName("Account")
    static final class RenamedAccount extends PRObject {
        long balance;
    }

    @WireName("Account")
    static final class AliasedAccount extends PRObject {
        @JsonAlias("cents")
        long balance;
    }

    @WireName("Account")
    @JsonIgnoreProperties({"cents", "balance"})
    static final class EmptiedAccount extends PRObject {
        long points = 7;
    }

    /** Its versions differ in the class of their command. */
    static final class Bank extends StateMachine {
        <C extends Command<Void>> Bank(Class<C> deposit, Function<C, Long> amount) {
            stores(Account.class);
            onVoid(deposit, command -> write(Account.class, "a").cents += amount.apply(command));
            on(Balance.class, balance -> write(Account.class, "a").cents);
        }
    }

    /** Its versions differ in the class that they store. */
    static final class Reader extends StateMachine {
        <A extends PRObject> Reader(Class<A> account, Function<A, Long> value) {
            stores(account);
            on(Balance.class, balance -> value.apply(read(account, "a")));
        }
    }

    private static StateMachine firstRelease() {
        return new Bank(Deposit.class, Deposit::cents);
    }

    private static StateMachine limitedRelease() {
        return new Bank(LimitedDeposit.class, LimitedDeposit::cents);
    }

    private static StateMachine renamedRelease() {
        return new Reader(RenamedAccount.class, account -> account.balance);
    }

    private static StateMachine aliasedRelease() {
        return new Reader(AliasedAccount.class, account -> account.balance);
    }

    @TempDir
    Path data;

    private volatile Supplier<StateMachine> version = NewReleaseTest::firstRelease;
    private DurableCluster cluster;

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aLoggedCommandThatCannotBeDecodedStopsTheReplicaAndTheOldVersionStillHasIt() {
        deposit(1);
        cluster.stop("p0r0");
        assertThat(failureAfterStartOf(NewReleaseTest::limitedRelease))
                .hasMessageContainingAll("cannot read the logged command", "over the limit");
        assertThat(balanceAfterStartOf(NewReleaseTest::firstRelease)).isEqualTo(1100);
    }

    @Test
    void aRenamedFieldOfALoggedCommandStopsTheReplicaUnlessTheClassNamesIt() {
        deposit(1);
        cluster.stop("p0r0");
        assertThat(failureAfterStartOf(() -> new Bank(RenamedDeposit.class, RenamedDeposit::amount)))
                .hasMessageContaining("@JsonAlias(\"cents\")");
        assertThat(balanceAfterStartOf(() -> new Bank(AliasedDeposit.class, AliasedDeposit::amount)))
                .isEqualTo(1100);
    }

    @Test
    void aCleanStopLeavesNoReplicaACommandToRunAgain() {
        deposit(3);
        cluster.stopCleanly("p0r0", "p0r1", "p0r2");
        assertThat(balanceAfterStartOf(NewReleaseTest::limitedRelease)).isEqualTo(1100);
        cluster.awaitAgreement();
    }

    @Test
    void aSnapshotOnRequestLeavesNoReplicaACommandToRunAgain() {
        deposit(3);
        assertThat(cluster.admin().snapshot()).containsOnlyKeys("p0r0", "p0r1", "p0r2");
        cluster.close();
        assertThat(balanceAfterStartOf(NewReleaseTest::limitedRelease)).isEqualTo(1100);
        cluster.awaitAgreement();
    }

    @Test
    void aReplicaThatIsCutOffFromAMajorityDoesNotClaimASnapshot() {
        deposit(3);
        cluster.stop("p0r1", "p0r2");
        try (NettyLoop loop = new NettyLoop("test", true, null, cause -> {})) {
            CompletableFuture<Frame> answer = new CompletableFuture<>();
            loop.execute(() -> OneShotRpc.ask(
                    loop,
                    cluster.config(),
                    cluster.config().node("p0r0"),
                    new AdminFrame.SaveSnapshot(),
                    answer::complete));
            assertThat(answer).succeedsWithin(PATIENCE).isInstanceOf(Frame.Refused.class);
        }
    }

    @Test
    void aCommandThatWasRefusedStaysRefusedUnderAVersionThatCouldReadIt() {
        version = NewReleaseTest::limitedRelease;
        cluster = DurableCluster.start(data, 1, 1, node -> version.get());
        try (Client client = cluster.client().connect()) {
            client.call(new Deposit(100));
            assertThatThrownBy(() -> client.call(new Deposit(1000)))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContaining("over the limit");
        }
        cluster.stop("p0r0");
        assertThat(balanceAfterStartOf(NewReleaseTest::firstRelease)).isEqualTo(100);
    }

    @Test
    void aStoredFieldThatTheClassLacksIsRefusedUnlessTheClassNamesIt() {
        deposit(1);
        cluster.stopCleanly("p0r0");
        version = NewReleaseTest::renamedRelease;
        assertThatThrownBy(() -> cluster.start("p0r0")).hasMessageContainingAll("Account.cents", "@JsonAlias");
        assertThat(balanceAfterStartOf(NewReleaseTest::aliasedRelease)).isEqualTo(1100);
        cluster.stopCleanly("p0r0");
        assertThat(balanceAfterStartOf(() -> new Reader(EmptiedAccount.class, account -> account.points)))
                .isEqualTo(7);
    }

    @Test
    void aRestoreRefusesAFieldThatTheClassLacksUnlessTheClassNamesIt() {
        deposit(1);
        Path backup = data.resolve("backup");
        cluster.admin().backup(backup);
        try (LocalCluster target = LocalCluster.of(NewReleaseTest::aliasedRelease)
                        .replicas(1)
                        .start();
                Client client = target.client()) {
            Admin admin = Admin.of(target.config());
            assertThatThrownBy(() -> admin.restore(backup, renamedRelease()))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("cents");
            admin.restore(backup, aliasedRelease());
            assertThat(client.call(new Balance())).isEqualTo(1100);
        }
    }

    private void deposit(int replicas) {
        cluster = DurableCluster.start(data, 1, replicas, node -> version.get());
        try (Client client = cluster.client().connect()) {
            client.call(new Deposit(100));
            client.call(new Deposit(1000));
        }
    }

    private Throwable failureAfterStartOf(Supplier<StateMachine> next) {
        version = next;
        return failureOf(cluster.start("p0r0").stopped());
    }

    private long balanceAfterStartOf(Supplier<StateMachine> next) {
        version = next;
        try (Client client = cluster.startAll().client().connect()) {
            return client.call(new Balance());
        }
    }
}
