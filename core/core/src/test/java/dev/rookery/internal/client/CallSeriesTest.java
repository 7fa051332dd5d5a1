package dev.rookery.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.WrongPartitionReply;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.Series;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.VirtualLoop;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An ordered client against two leaders that stage calls. A key's first character is its partition. */
class CallSeriesTest {
    private static final ClusterConfig CONFIG = ClusterConfig.builder()
            .nodes(List.of(new Node(0, 0, "127.0.0.1", 1, 2), new Node(1, 0, "127.0.0.1", 3, 4)))
            .build();
    private static final List<String> KEYS = List.of("0a", "1b", "0c", "1d", "0e", "1f");

    private final class Leader {
        final List<Runnable> staged = new ArrayList<>();
        Link.Listener client;
        long epoch;
        boolean isSilent;
        boolean isDown;
        String lacks = "";
        private long lastRun;
        private int missing;
        private long stageNumber;

        void take(long number, SessionOrdering ordering, Envelope command) {
            if (isSilent) {
                return;
            }
            if (command.system() == SystemCommand.OfSeries.STAGE) {
                staged.clear();
                missing = Series.callsOf(command);
                stageNumber = number;
            } else if (command.series() != null) {
                heads.add(command.footprint());
                if (ofHead.kind() == Outcome.Kind.DONE) {
                    leaders.forEach(leader -> leader.staged.forEach(Runnable::run));
                }
                reply(number, ofHead);
            } else if (ordering == SessionOrdering.NEXT && missing > 0) {
                staged.add(() -> run(number, command, "series "));
                if (--missing == 0) {
                    reply(stageNumber, new Series.Staged(epoch, 1).outcome());
                }
            } else if (command.type().equals(lacks)) {
                reply(
                        number,
                        new WrongPartitionReply(
                                        0, 1, List.of(new WrongPartitionReply.Location(1, WrongPartitionReply.NO_SLOT)))
                                .outcome());
            } else if (ordering == SessionOrdering.NEXT && number != lastRun + 1) {
                reply(number, Outcome.BUSY);
            } else {
                lastRun = number;
                run(number, command, "");
            }
        }

        private void run(long number, Envelope command, String how) {
            ran.add(how + command.type());
            reply(number, Outcome.NOTHING);
        }

        private void reply(long number, Outcome outcome) {
            Encoder out = new Encoder().number(number);
            outcome.write(out);
            client.received(new Frame.Replies(out.done()));
        }
    }

    private final List<Leader> leaders = List.of(new Leader(), new Leader());
    private final VirtualLoop loop = new VirtualLoop(this::connect);
    private final RequestRouter router =
            new RequestRouter(loop, new AddressBook(CONFIG), key -> key.charAt(0) - '0', true, OptionalInt.empty());
    private final List<String> ran = new ArrayList<>();
    private final List<String> ends = new ArrayList<>();
    private final List<Footprint> heads = new ArrayList<>();
    private Outcome ofHead = Outcome.NOTHING;

    @BeforeEach
    void connectToBoth() {
        make(List.of("0", "1"), 60_000);
        ran.clear();
        ends.clear();
    }

    @Test
    void callsThatKeepChangingPartitionsShareOneHeadWithAllTheirKeys() {
        make(KEYS, 60_000);

        assertThat(heads).containsExactly(Footprint.writes(KEYS));
        assertThat(ran).hasSize(KEYS.size()).allMatch(run -> run.startsWith("series"));
        assertThat(ends).containsExactlyInAnyOrderElementsOf(KEYS);
    }

    @Test
    void fewChangesOfPartitionNeedNoSeries() {
        List<String> keys = List.of("0a", "0b", "1c", "1d", "0e", "0f", "1g");
        make(keys, 60_000);

        assertThat(ran).isEqualTo(keys);
    }

    @Test
    void aSeriesEndsBeforeACallThatMayNeedMoreKeys() {
        KEYS.forEach(key -> router.start(call(key, false, 60_000)));
        router.start(call("0needs", true, 60_000));
        make(List.of("1later"), 60_000);

        assertThat(heads).containsExactly(Footprint.writes(KEYS));
        assertThat(ran).endsWith("0needs", "1later");
    }

    @Test
    void theCallsOfARefusedHeadRunOnceEachAndInOrder() {
        ofHead = Outcome.BUSY;
        make(KEYS, 60_000);

        assertThat(ran).isEqualTo(KEYS);
        assertThat(ends).isEqualTo(KEYS);
    }

    @Test
    void noHeadIsSentForPartsFromDifferentEpochs() {
        leaders.get(1).epoch = 1;
        make(KEYS, 60_000);

        assertThat(heads).isEmpty();
        assertThat(ran).isEqualTo(KEYS);
    }

    @Test
    void aPartitionThatStagesNothingHoldsUpNoEarlierCallForLong() {
        leaders.get(1).isSilent = true;
        make(KEYS, 60_000);
        loop.pass(2 * CONFIG.leaderTimeout().toMillis());

        assertThat(heads).isEmpty();
        assertThat(ends).containsExactly("0a");
    }

    @Test
    void aStagedCallThatTimesOutBeforeTheHeadIsSentHasNotRun() {
        leaders.get(1).isSilent = true;
        make(KEYS, 50);

        assertThat(ran).isEmpty();
        assertThat(ends).hasSize(KEYS.size()).contains("not run 0a");
    }

    /** The client's cache keeps no key that long, so only the redirect knows its partition. */
    @Test
    void aRedirectedCallKeepsItsCoordinatorWhileOthersWait() {
        String moved = "0" + "x".repeat(Placement.MAX_OVERRIDE_KEY_CHARS);
        leaders.get(0).lacks = moved;
        make(List.of(moved, "0a", "0b", "0c", "0d", "0e"), 60_000);

        assertThat(ends).containsExactly(moved, "0a", "0b", "0c", "0d", "0e");
    }

    @Test
    void aSeriesWithAHeadOfItsOwnIsNotSentToAPartitionThatIsDown() {
        leaders.get(1).isDown = true;
        leaders.get(1).client.broken("on purpose");
        Call head = new Call(new Envelope("head", Footprint.writes(KEYS), ByteSlice.EMPTY), false, 60_000) {
            @Override
            protected void answered(Outcome outcome) {
                ends.add("head");
            }

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                ends.add(mayHaveRun ? "unknown" : "not run");
            }
        };
        head.lead(KEYS.stream().map(key -> call(key, false, 60_000)).toList());
        router.start(head);
        loop.pass(0);

        assertThat(ends).containsExactly("not run");
    }

    private void make(List<String> keys, long timeoutMillis) {
        keys.forEach(key -> router.start(call(key, false, timeoutMillis)));
        loop.pass(200);
    }

    private Call call(String key, boolean dataDependent, long timeoutMillis) {
        Envelope command = new Envelope(key, Footprint.writes(key), ByteSlice.EMPTY);
        return new Call(command, dataDependent, loop.monotonicMillis() + timeoutMillis) {
            @Override
            protected void answered(Outcome outcome) {
                ends.add(key);
            }

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                ends.add((mayHaveRun ? "unknown " : "not run ") + key);
            }
        };
    }

    private Link connect(Node node, Link.Listener client) {
        Leader leader = leaders.get(node.partition());
        leader.client = client;
        return loop.linkTo(frame -> {
            if (leader.isDown) {
                return;
            }
            if (frame instanceof Frame.Submit submit) {
                submit.requests()
                        .forEach((index, number, type, ordering, body) -> leader.take(
                                number,
                                ordering,
                                Envelope.read(submit.requests().types().get(type), body)));
            }
            client.received(
                    frame instanceof Frame.Attach ? new Frame.Accepted(1, 1 << 20, false, 7) : new Frame.Heartbeat());
        });
    }
}
