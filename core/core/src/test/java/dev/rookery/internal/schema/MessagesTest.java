package dev.rookery.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.rookery.Command;
import dev.rookery.MigratedFrom;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.Timer;
import org.junit.jupiter.api.Test;

/** Commands, results and events, in timers and between clients and servers of two releases. */
class MessagesTest {
    record Receipt(long cents) {}

    record Longer(long cents, String note) {}

    record Renamed(long total) {}

    record Aliased(@JsonAlias("cents") long total) {}

    record Pay(long cents) implements Command<Receipt> {}

    @WireName("Pay")
    record PayMore(long cents, String note) implements Command<Longer> {}

    @WireName("Pay")
    record PayTotal(long total) implements Command<Renamed> {}

    @WireName("Pay")
    record PayAliased(@JsonAlias("cents") long total) implements Command<Aliased> {}

    @WireName("Pay")
    record PayText(long cents) implements Command<String> {}

    @WireName("Pay")
    record PayChecked(long cents) implements Command<Receipt> {
        PayChecked {
            if (cents < 0) {
                throw new IllegalArgumentException("negative");
            }
        }
    }

    @WireName("Receipt")
    record RenamedEvent(long total) {}

    private final Release.Partition partition = new Release.Partition();
    private final Release first = new Release(Pay.class, Receipt.class);

    MessagesTest() {
        partition.activate(first);
    }

    @Test
    void renamesInCommandsResultsAndEventsMustBeDeclared() {
        assertThat(partition.activate(new Release(PayTotal.class, RenamedEvent.class)))
                .extracting(problem -> problem.substring(0, problem.indexOf(" is gone")))
                .containsExactly("Pay.cents", "Renamed.cents", "Receipt.cents");
        assertThat(partition.activate(new Release(PayText.class)))
                .singleElement()
                .asString()
                .contains("returned Receipt, and now returns String");
        assertThat(partition.activate(new Release(PayAliased.class))).isEmpty();
    }

    @Test
    void aTimerFitsAnEarlierPartitionWithItsCommandsFormerNames() {
        first.schedule(new Pay(3));
        ByteSlice expected = partition.stored(Timer.PREFIX);
        Release aliased = new Release(PayAliased.class);
        partition.activate(aliased);
        aliased.schedule(new PayAliased(3));

        assertThat(aliased.schema()
                        .fit(Timer.PREFIX, partition.stored(Timer.PREFIX), first.schema())
                        .bytes())
                .isEqualTo(expected);
    }

    @Test
    void aCommandCanGoOnceNoTimerHoldsIt() {
        first.schedule(new Pay(1));
        Release without = new Release();
        assertThat(first.schema()
                        .fit(Timer.PREFIX, partition.stored(Timer.PREFIX), without.schema())
                        .whyNot())
                .contains("\"Pay\"");
        assertThat(partition.activate(without)).first().asString().contains("A timer", "\"Pay\"");

        first.fire();

        assertThat(partition.activate(without)).isEmpty();
    }

    @Test
    void goingBackFromAnAddedFieldOfACommandWaitsOnlyForTimersThatSetIt() {
        Release more = new Release(PayMore.class);
        partition.activate(more);
        more.schedule(new PayMore(1, "tip"));
        assertThat(partition.activate(first)).first().asString().contains("Pay.note");

        more.schedule(new PayMore(1, null));

        assertThat(partition.activate(first)).isEmpty();
        assertThat(first.fire().kind()).isEqualTo(Outcome.Kind.DONE);
    }

    @Test
    void aTimerWhoseCommandTheNewReleaseRejectsFailsAndStopsNoReplica() {
        first.schedule(new Pay(-1));
        Release checked = new Release(PayChecked.class);
        partition.activate(checked);

        assertThat(checked.fire().reason()).contains("negative");
        assertThat(partition.stored(Timer.PREFIX)).isNull();
    }

    @Test
    void olderAndNewerClientsReadAResultOrAnEventWithAnAddedField() {
        assertThat(answer(new PayMore(0, null), new Longer(5, "tip"), new Pay(0)))
                .isEqualTo(new Receipt(5));
        assertThat(answer(new Pay(0), new Receipt(5), new PayMore(0, null))).isEqualTo(new Longer(5, null));
        assertThat(TypeCodec.event(Receipt.class)
                        .decode(TypeCodec.event(Longer.class).encode(new Longer(5, "tip"))))
                .isEqualTo(new Receipt(5));
    }

    @WireName("Pay")
    record PayWhole(int francs) implements Command<Receipt> {
        @MigratedFrom(field = "cents")
        static int francs(long cents) {
            return Math.toIntExact(cents / 100);
        }
    }

    @Test
    void anOlderClientsCommandIsMigrated() {
        TypeCodec server = CommandType.of(PayWhole.class).command();

        assertThat(server.decode(CommandType.of(Pay.class).command().encode(new Pay(500))))
                .isEqualTo(new PayWhole(5));
        assertThat(server.decode(CommandType.of(Release.Run.class).command().encode(new Release.Run())))
                .isEqualTo(new PayWhole(0));
    }

    @Test
    void anOlderClientNeverReadsARenamedFieldAsZero() {
        assertThat(answer(new Pay(0), new Receipt(5), new PayAliased(0))).isEqualTo(new Aliased(5));
        assertThatThrownBy(() -> answer(new PayAliased(0), new Aliased(5), new Pay(0)))
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("\"total\"");
        assertThat(first.executor
                        .decoder()
                        .whyUndecodable(CommandType.of(PayAliased.class).envelope(new PayAliased(0))))
                .contains("\"total\"");
    }

    private static <S, C> C answer(Command<S> atServer, S result, Command<C> atClient) {
        ByteSlice encoded = CommandType.of(atServer.getClass()).result().encode(result);
        return CommandType.of(atClient.getClass()).resultOf(atClient, Outcome.done(encoded));
    }
}
