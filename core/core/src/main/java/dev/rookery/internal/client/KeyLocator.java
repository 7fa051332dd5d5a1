package dev.rookery.internal.client;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.placement.RoutingTable;
import dev.rookery.internal.placement.WrongPartitionReply;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks another partition where the keys are of the calls that wait for a partition which is down, since the client may
 * have guessed wrong. It has one question open at a time, and goes on to the next partition when one does not answer.
 * Its session is its own, so its questions take no numbers from an ordered client's calls. For the event loop only.
 */
final class KeyLocator implements ClientSession.Owner {
    private static final int MAX_QUESTION_BYTES = 64 << 10;

    /** More than a question takes beside its keys. */
    private static final int SLACK_BYTES = 64;

    private final EventLoop loop;
    private final AddressBook book;
    private final LocationCache locations;
    private final BiConsumer<ClientSession, Map<Call, Integer>> onFound;
    private final PartitionDiscovery discovery;
    private final long patienceMillis;

    private @Nullable ClientSession session;

    /** The partition that was asked last. */
    private int asked = -1;

    private boolean isAsking;
    private long questions;

    /** @param onFound gets the calls of a session that can do without its partition, each with its coordinator */
    KeyLocator(
            EventLoop loop,
            AddressBook book,
            LocationCache locations,
            BiConsumer<ClientSession, Map<Call, Integer>> onFound) {
        this.loop = loop;
        this.book = book;
        this.locations = locations;
        this.onFound = onFound;
        this.discovery = new PartitionDiscovery(loop, book);
        this.patienceMillis = book.config().leaderTimeout().toMillis();
    }

    /** Asks about some of the session's calls, unless a question is open, or it has lately asked about them all. */
    void locate(ClientSession stalled) {
        if (isAsking || !book.mayResize()) {
            return;
        }
        int[] others = book.layout().stream()
                .filter(partition -> partition != stalled.partition())
                .toArray();
        if (others.length == 0) {
            discovery.discover(stalled.partition());
            return;
        }
        List<Call> calls = new ArrayList<>();
        Set<String> keys = new LinkedHashSet<>();
        choose(stalled.withdrawable(), calls, keys);
        if (!calls.isEmpty()) {
            isAsking = true;
            questions++;
            sessionWithOneOf(others).add(new Question(stalled, calls, Footprint.reads(keys)));
        }
    }

    void close() {
        ClientSession last = session;
        session = null;
        if (last != null) {
            last.close("The client has no more questions.");
        }
    }

    private void choose(Stream<Call> waiting, List<Call> calls, Set<String> keys) {
        long nowMillis = loop.monotonicMillis();
        long room = Math.min(MAX_QUESTION_BYTES, book.config().maxCommandBytes() - SLACK_BYTES);
        for (Call call : (Iterable<Call>) waiting::iterator) {
            Footprint footprint = call.footprint();
            if (call.pinned
                    || call.continuesSubscription
                    || footprint.coversEverything()
                    || (call.isLocated && nowMillis - call.locatedMillis < patienceMillis)) {
                continue;
            }
            room -= call.bodyLength - call.envelope.payload().length();
            if (room < 0 && !calls.isEmpty()) {
                return;
            }
            calls.add(call);
            for (int i = 0; i < footprint.keyCount(); i++) {
                keys.add(footprint.key(i));
            }
        }
    }

    private ClientSession sessionWithOneOf(int[] partitions) {
        ClientSession current = session;
        if (current != null && Arrays.stream(partitions).anyMatch(partition -> partition == asked)) {
            return current;
        }
        close();
        asked = Arrays.stream(partitions)
                .filter(partition -> partition > asked)
                .findFirst()
                .orElse(partitions[0]);
        session = ClientSession.logged(loop, book, asked, this);
        return session;
    }

    @Override
    public void connected(Frame.Accepted accepted) {}

    @Override
    public void answered(Call call, Outcome outcome) {
        call.answered(outcome);
    }

    @Override
    public void gaveUp(Call call, boolean mayHaveRun, String why) {
        call.gaveUp(mayHaveRun, why);
    }

    @Override
    public void moved(String key, Subscriber subscriber, KeyMovedEvent move) {
        throw new IllegalStateException("The locator has no subscriptions.");
    }

    @Override
    public void unreachable(int partition) {
        discovery.discover(partition);
    }

    /** The partition that is asked is down too. */
    @Override
    public void stalled(ClientSession own) {
        own.withdraw(call -> true).forEach(question -> question.gaveUp(false, "The partition is down."));
    }

    private final class Question extends Call {
        private final ClientSession stalled;
        private final List<Call> calls;

        Question(ClientSession stalled, List<Call> calls, Footprint keys) {
            super(
                    new Envelope(SystemCommand.Placement.LOCATE, keys, ByteSlice.EMPTY),
                    false,
                    loop.monotonicMillis() + patienceMillis);
            this.stalled = stalled;
            this.calls = calls;
        }

        @Override
        protected void answered(Outcome outcome) {
            if (outcome.kind() != Outcome.Kind.MISROUTED) {
                gaveUp(false, "The partition is busy.");
                return;
            }
            Map<Call, Integer> found;
            try {
                found = coordinators(WrongPartitionReply.of(outcome));
            } catch (MalformedException e) {
                gaveUp(false, "The answer cannot be read.");
                return;
            }
            long nowMillis = loop.monotonicMillis();
            for (Call call : calls) {
                call.isLocated = true;
                call.locatedMillis = nowMillis;
            }
            isAsking = false;
            // A partition that lags may give an old answer, so the calls that go on waiting are asked about elsewhere.
            long answered = questions;
            loop.schedule(patienceMillis / 2, () -> {
                if (questions == answered) {
                    close();
                }
            });
            if (!found.isEmpty()) {
                onFound.accept(stalled, found);
            }
        }

        /** The session may be calling, so it is closed later. The pause also spaces the questions that are refused. */
        @Override
        protected void gaveUp(boolean mayHaveRun, String why) {
            loop.schedule(patienceMillis / 16, () -> {
                close();
                isAsking = false;
            });
        }

        private Map<Call, Integer> coordinators(WrongPartitionReply reply) {
            try {
                locations.learn(footprint(), reply);
            } catch (MalformedException e) {
                throw e;
            } catch (RuntimeException oracleThrows) {
                // The answer itself needs no oracle.
            }
            RoutingTable table = new Answer(footprint(), reply, book.layout());
            Map<Call, Integer> found = new LinkedHashMap<>();
            for (Call call : calls) {
                BitSet destinations = table.destinations(call.footprint());
                if (!destinations.get(stalled.partition())) {
                    found.put(
                            call,
                            destinations.isEmpty()
                                    ? reply.coordinator()
                                    : table.coordinator(
                                            call.footprint(), book.config().execution()));
                }
            }
            return found;
        }
    }

    /** Routes by one answer alone, since the {@link LocationCache} does not keep every key. */
    private static final class Answer extends RoutingTable {
        private final Map<String, Integer> owners = new HashMap<>();
        private final int answeredBy;
        private final PartitionSet layout;

        Answer(Footprint keys, WrongPartitionReply reply, PartitionSet layout) {
            for (int i = 0; i < keys.keyCount(); i++) {
                owners.put(keys.key(i), reply.locations().get(i).owner());
            }
            this.answeredBy = reply.coordinator();
            this.layout = layout;
        }

        @Override
        public int owner(String key) {
            return owners.getOrDefault(key, EVERYWHERE);
        }

        @Override
        public int responsiblePartition(String key) {
            return owner(key) == EVERYWHERE ? answeredBy : owner(key);
        }

        @Override
        public PartitionSet layout() {
            return layout;
        }
    }
}
