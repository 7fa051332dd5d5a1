package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.CommandFailedException;
import dev.rookery.NotRunException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.partitioning.Registers.Op;
import dev.rookery.partitioning.Registers.Raise;
import dev.rookery.partitioning.Registers.RaiseEach;
import dev.rookery.partitioning.Registers.Read;
import dev.rookery.partitioning.Registers.Rotate;
import dev.rookery.partitioning.Registers.Shelve;
import dev.rookery.partitioning.Registers.Spoil;
import dev.rookery.partitioning.Registers.Survey;
import dev.rookery.partitioning.Registers.Swap;
import dev.rookery.partitioning.Registers.Total;
import dev.rookery.partitioning.Registers.Unshelve;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Makes calls to {@link Registers}, notes what each saw, and checks the whole. Thread-safe. */
public final class History {
    /** Each write without an answer multiplies the orders that the check must try. */
    private static final int MAX_UNANSWERED = 2;

    private final List<String> keys;
    private final AtomicLong clock = new AtomicLong();
    private final AtomicInteger unanswered = new AtomicInteger();
    private final Queue<RecordedCall> calls = new ConcurrentLinkedQueue<>();

    /** Begins with a write to each of the keys, through that client. */
    public History(List<String> keys, Client client) {
        this.keys = keys;
        record(client, new Swap(keys, 1));
    }

    public int size() {
        return calls.size();
    }

    boolean hasRoomForUnanswered() {
        return unanswered.get() < MAX_UNANSWERED;
    }

    /** Returns whether the call got an answer. */
    public boolean record(Client client, Op op) {
        long start = clock.incrementAndGet();
        try {
            List<Long> result = client.call(op);
            return calls.add(new RecordedCall(op, start, clock.incrementAndGet(), result));
        } catch (CommandFailedException e) {
            assertThat(e.reason()).isEqualTo("on purpose");
            return calls.add(new RecordedCall(op, start, clock.incrementAndGet(), RegisterModel.THROWN));
        } catch (OutcomeUnknownException e) {
            if (!(op instanceof Read)) {
                assertThat(unanswered.incrementAndGet()).as("%s", e).isLessThanOrEqualTo(MAX_UNANSWERED);
                calls.add(RecordedCall.mayHaveRun(op, start));
            }
        } catch (NotRunException e) {
            // It is left out, so the check fails if it had an effect.
            assertThat(e.getMessage()).containsAnyOf("did not answer in time", "has started without its data");
        }
        return false;
    }

    public Op anyOp(Random random) {
        List<String> order = new ArrayList<>(keys);
        Collections.shuffle(order, random);
        List<String> some = List.copyOf(order.subList(0, 1 + random.nextInt(3)));
        return switch (random.nextInt(19)) {
            case 0 -> new Rotate(List.copyOf(order.subList(0, 3)));
            case 1 -> new Survey(some);
            case 2 -> new Spoil(some);
            case 3, 4 -> new Shelve(order.get(0), order.get(1), "n" + random.nextInt(3));
            case 5 -> new Unshelve(order.get(0), order.get(1));
            case 6 -> new Raise(some);
            case 7, 8, 9 -> new Swap(some, 1000 * clock.incrementAndGet());
            case 10, 11 -> new Read(some);
            case 12, 13 ->
                new RaiseEach(some.stream().filter(key -> !key.startsWith("*")).toList());
            case 14 -> new Total();
            // Local reads are the first to show a partition that runs ahead of another.
            default -> new Read(List.of(order.get(0)));
        };
    }

    /** Reads every key and empties every shelf, so that no acknowledged write can be missing unseen. */
    public void readEverything(Client client) {
        assertThat(record(client, new Read(keys)))
                .as("the last read is answered")
                .isTrue();
        for (String shelf : keys) {
            assertThat(record(client, new Unshelve(shelf, keys.get(0))))
                    .as("the last scan is answered")
                    .isTrue();
        }
    }

    /** Once no call is open. It also shows that the check would have found one stale read. */
    public void assertLinearizable() {
        List<RecordedCall> history = new ArrayList<>(calls);
        assertThat(Linearizability.violation(history))
                .as("the call that no order explains")
                .isEmpty();
        assertThat(Linearizability.violation(withOneStaleRead(history)))
                .as("the same history with one result altered")
                .isPresent();
    }

    /** Has one read find what its key held before the history's first write. No later command can bring 0 back. */
    private static List<RecordedCall> withOneStaleRead(List<RecordedCall> history) {
        List<RecordedCall> altered = new ArrayList<>(history);
        RecordedCall read = history.stream()
                .skip(50)
                .filter(call -> call.isAnswered() && call.op() instanceof Read)
                .findFirst()
                .orElseThrow();
        List<Long> stale = new ArrayList<>(read.result());
        stale.set(0, 0L);
        altered.set(history.indexOf(read), new RecordedCall(read.op(), read.start(), read.end(), stale));
        return altered;
    }
}
