package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.scheduling.Footprint;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The timeout of one call, and the exceptions that a command declares. */
class CallOptionsTest {
    abstract static sealed class Refusal extends IllegalStateException {
        final String account;

        Refusal(String account, String message) {
            super(message);
            this.account = account;
        }
    }

    static non-sealed class Overdrawn extends Refusal {
        final BigDecimal missing;
        final transient Object local = new Object();

        Overdrawn(String account, BigDecimal missing) {
            super(account, "overdrawn");
            this.missing = missing;
        }
    }

    static final class FarOverdrawn extends Overdrawn {
        FarOverdrawn() {
            super("far", BigDecimal.TEN);
        }
    }

    static final class Frozen extends Refusal {
        Frozen(String account) {
            super(account, null);
        }
    }

    @FailsWith(Refusal.class)
    record Throw(String what) implements Command<Void> {}

    record ThrowUndeclared() implements Command<Void> {}

    static final class Thrower extends StateMachine {
        Thrower() {
            onVoid(Throw.class, command -> {
                throw switch (command.what()) {
                    case "overdrawn" -> new Overdrawn("a", new BigDecimal("0.10"));
                    case "far" -> new FarOverdrawn();
                    case "frozen" -> new Frozen("b");
                    default -> new Frozen("x".repeat(20_000));
                };
            });
            onVoid(ThrowUndeclared.class, command -> {
                throw new Frozen("c");
            });
        }
    }

    private static LocalCluster cluster;
    private static Client client;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.of(Thrower::new).replicas(1).start();
        client = cluster.client();
    }

    @AfterAll
    static void stop() {
        client.close();
        cluster.close();
    }

    @Test
    void aDeclaredExceptionArrivesWithItsMessageAndFields() {
        CommandFailedException failed = failureOf(new Throw("overdrawn"));

        Overdrawn overdrawn = failed.as(Overdrawn.class).orElseThrow();
        assertThat(overdrawn).hasMessage("overdrawn").isSameAs(failed.getCause());
        assertThat(overdrawn.account).isEqualTo("a");
        assertThat(overdrawn.missing).isEqualTo(new BigDecimal("0.10"));
        assertThat(overdrawn.local).isNull();
        assertThat(failed.as(Frozen.class)).isEmpty();
        assertThat(failureOf(new Throw("frozen")).as(Refusal.class).orElseThrow())
                .isInstanceOf(Frozen.class)
                .hasMessage(null);
    }

    @Test
    void aSubclassArrivesAsTheDeclaredClass() {
        CommandFailedException failed = failureOf(new Throw("far"));

        assertThat(failed.getCause()).isExactlyInstanceOf(Overdrawn.class);
        assertThat(failed.is(FarOverdrawn.class)).isTrue();
    }

    @Test
    void anUndeclaredExceptionIsKnownOnlyByItsClasses() {
        CommandFailedException failed = failureOf(new ThrowUndeclared());

        assertThat(failed.as(Frozen.class)).isEmpty();
        assertThat(List.of(Frozen.class, Refusal.class, IllegalStateException.class, Throwable.class))
                .allMatch(failed::is);
        assertThat(List.of(Overdrawn.class, Error.class)).noneMatch(failed::is);
    }

    @Test
    void fieldsOverTheLimitBreakARule() {
        CommandFailedException failed = failureOf(new Throw("large"));

        assertThat(failed).isInstanceOf(BrokenRuleException.class).hasMessageContaining("Frozen", "over the limit");
        assertThat(failed.is(BrokenRuleException.class)).isTrue();
        assertThat(failed.is(RuntimeException.class)).isFalse();
    }

    @Test
    void aFailureStaysAFailureIfItsFieldsCannotBeRead() {
        Failure failure = Failure.of(Frozen.class, new Frozen("a"), null)
                .withFields("Frozen", new Encoder().octet(0xff).done());

        assertThatThrownBy(() -> CommandType.of(Throw.class).resultOf(new Throw(""), Outcome.failed(failure)))
                .isInstanceOf(CommandFailedException.class)
                .hasNoCause();
    }

    @Test
    void aFailureOfTheFirstReleaseIsReadAndKeepsItsBytes() {
        Encoder body = new Encoder().text("Old").text("why");
        assertThat(Failure.read(body.done())).hasToString("Old: why");
        assertThat(Failure.read(body.done()).body()).isEqualTo(body.done());

        body.text("Bank").text("pay").text("Bank.java").number(7);
        assertThat(Failure.read(body.done())).hasToString("Old: why (at Bank.pay(Bank.java:7))");
        assertThat(Failure.read(body.done()).body()).isEqualTo(body.done());
    }

    @Test
    void aDeclarationThatCannotWorkIsRefused() {
        abstract class Open extends RuntimeException {}
        class Vague extends RuntimeException {
            @SuppressWarnings("unused") // Only its type matters.
            Object detail;
        }
        @FailsWith(Open.class)
        record OfOpen() implements Command<Void> {}
        @FailsWith(Vague.class)
        record OfVague() implements Command<Void> {}
        @FailsWith(Frozen.class)
        record InSteps() implements Independent<Void, Void> {
            @Override
            public Footprint footprint() {
                return Footprint.reads("a");
            }

            @Override
            public Void combine(SortedMap<String, Void> parts) {
                return null;
            }
        }

        assertThatThrownBy(() -> CommandType.of(OfOpen.class)).hasMessageContaining("make it sealed");
        assertThatThrownBy(() -> CommandType.of(OfVague.class)).hasMessageContaining("Vague.detail");
        assertThatThrownBy(() -> CommandType.of(InSteps.class)).hasMessageContaining("remove its @FailsWith");
    }

    @Test
    void aCallsOwnTimeoutEndsItWhileOthersWait() {
        ClusterConfig down =
                cluster.config().toBuilder().nodes(LoopbackNodes.nodes(0, 1, 1)).build();
        Duration brief = Duration.ofMillis(30);
        try (Client patient =
                Client.builder(down).timeout(Duration.ofDays(1)).maxOpenCalls(2).connect()) {
            CompletableFuture<Void> waiting = patient.submit(new Throw(""));

            assertThatThrownBy(() -> patient.call(new Throw(""), brief)).hasMessageContaining("did not answer in time");
            assertThatThrownBy(() -> patient.submit(new Throw(""), brief).join())
                    .hasCauseInstanceOf(NotRunException.class);
            CompletableFuture<Void> filling = patient.submit(new Throw(""));
            assertThatThrownBy(() -> patient.call(new Throw(""), brief))
                    .hasMessageContaining("Too many calls are open");
            assertThatThrownBy(() -> patient.call(new Throw(""), Duration.ZERO))
                    .isInstanceOf(IllegalArgumentException.class);
            assertThat(List.of(waiting, filling)).noneMatch(CompletableFuture::isDone);
        }
    }

    private static CommandFailedException failureOf(Command<?> command) {
        return catchThrowableOfType(CommandFailedException.class, () -> client.call(command, Duration.ofMinutes(1)));
    }
}
