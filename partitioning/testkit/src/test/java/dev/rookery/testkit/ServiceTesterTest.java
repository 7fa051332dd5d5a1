package dev.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.rookery.BrokenRuleException;
import dev.rookery.Command;
import dev.rookery.CommandContext;
import dev.rookery.CommandFailedException;
import dev.rookery.DataDependent;
import dev.rookery.FailsWith;
import dev.rookery.ListKeys;
import dev.rookery.NotRunException;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.scheduling.Footprint;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServiceTesterTest {
    static final class Account extends PRObject {
        long cents;
        String heir = "";
    }

    static final class Overdrawn extends IllegalStateException {
        final long missing;

        Overdrawn(long missing) {
            super(missing + " cents are missing");
            this.missing = missing;
        }
    }

    record Booked(long cents, Instant at, String by) {}

    @FailsWith(Overdrawn.class)
    record Book(String key, long cents) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record BookLater(Book book, int seconds) implements Command<Void> {}

    record Bequeath(String key) implements DataDependent<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Stray() implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("a");
        }
    }

    record Undeclared() implements Command<Void> {}

    /** Code outside the service's class. */
    record Accounts(CommandContext state) {
        long book(String key, long cents) {
            Account account = state.write(Account.class, key);
            account.cents += cents;
            state.emit(key, new Booked(cents, state.now(), state.caller().orElse("nobody")));
            if (account.cents < 0) {
                throw new Overdrawn(-account.cents);
            }
            return account.cents;
        }

        long bequeath(String key) {
            Account account = state.readExisting(Account.class, key);
            state.need(Footprint.writes(account.heir));
            return book(account.heir, account.cents);
        }
    }

    static final class Bank extends StateMachine {
        final Accounts accounts = new Accounts(CommandContext.of(this));

        Bank() {
            stores(Account.class);
            emits(Booked.class);
            on(Book.class, book -> accounts.book(book.key(), book.cents()));
            on(Bequeath.class, bequeath -> accounts.bequeath(bequeath.key()));
            on(Stray.class, stray -> accounts.book("b", 1));
            onVoid(
                    BookLater.class,
                    later -> setTimer(
                            later.book().key(),
                            "t" + later.seconds(),
                            now().plusSeconds(later.seconds()),
                            later.book()));
        }
    }

    private final Bank service = new Bank();
    private final ServiceTester bank = ServiceTester.of(service);

    @Test
    void aFailedCommandIsUndoneAndItsExceptionArrivesWithItsFields() {
        assertThat(bank.call(new Book("a", 5))).isEqualTo(5);

        CommandFailedException failed =
                catchThrowableOfType(CommandFailedException.class, () -> bank.call(new Book("a", -7)));

        assertThat(failed.as(Overdrawn.class).orElseThrow().missing).isEqualTo(2);
        assertThat(centsOf("a")).isEqualTo(5);
        assertThat(bank.events("a", Booked.class)).containsExactly(new Booked(5, bank.now(), "nobody"));
    }

    @Test
    void footprintsAreEnforcedAndWidened() {
        bank.run(state -> state.write(Account.class, "a").heir = "b");
        bank.call(new Book("a", 5));

        assertThat(bank.call(new Bequeath("a"))).isEqualTo(5);
        assertThat(bank.<Long>get(state -> new Accounts(state).bequeath("a"))).isEqualTo(10);
        assertThat(bank.call(new ListKeys("", 9))).containsExactly("a", "b");
        assertThatThrownBy(() -> bank.call(new Stray()))
                .isInstanceOf(BrokenRuleException.class)
                .satisfies(broken ->
                        assertThat(broken.getStackTrace()[0].getClassName()).isEqualTo(Accounts.class.getName()));
        assertThatThrownBy(() -> bank.call(new Undeclared())).isInstanceOf(NotRunException.class);
    }

    @Test
    void timersFireAtTheirTimesAndWithNoCaller() {
        Instant start = bank.now();
        bank.setCaller("ann");
        bank.call(new Book("a", 1));
        bank.call(new BookLater(new Book("a", -9), 30));
        bank.call(new BookLater(new Book("a", 2), 10));

        bank.advance(Duration.ofSeconds(29));

        assertThat(bank.now()).isEqualTo(start.plusSeconds(29));
        assertThat(bank.events("a", Booked.class))
                .containsExactly(new Booked(1, start, "ann"), new Booked(2, start.plusSeconds(10), "nobody"));
        assertThatThrownBy(() -> bank.advance(Duration.ofDays(1))).hasMessageContaining("6 cents are missing");
        bank.advance(Duration.ofDays(1));
        assertThat(centsOf("a")).isEqualTo(3);
    }

    @Test
    void whatATestsCodeThrowsUndoesItAndIsThrownOn() {
        assertThatThrownBy(() -> bank.run(state -> new Accounts(state).book("a", -1)))
                .isInstanceOf(Overdrawn.class);
        assertThatThrownBy(() -> bank.run(state -> bank.call(new Book("a", 1)))).hasMessageContaining("within another");

        assertThat(bank.call(new ListKeys("", 9))).isEmpty();
    }

    @Test
    void aContextReachesNoStateOutsideAHandler() {
        assertThatThrownBy(() -> service.accounts.book("a", 1)).hasMessageContaining("only from a handler");
    }

    @Test
    void replicasThatEachHoldAContextAndFailWithFieldsAgree() {
        Workload bookings = Workload.of(
                List.of(new Book("k0", 5)),
                random -> new Book("k" + random.nextInt(3), random.nextInt(-5, 5)),
                cluster -> assertThat(cluster.call(new Book("k0", 0))).isNotNegative());

        SizeLimits limits = new SizeLimits(1 << 20);
        assertThat(new CommandExecutor(new Bank(), limits).build())
                .isEqualTo(new CommandExecutor(new Bank(), limits).build());
        Simulation.of(Bank::new, bookings).withPartitions(2).withCommands(40).run(1);
    }

    private long centsOf(String key) {
        return bank.get(state -> state.readExisting(Account.class, key).cents);
    }
}
