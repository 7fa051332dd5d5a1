package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.NotRunException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.client.Call;
import dev.rookery.internal.client.Subscriber;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.table.RowNames;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One call of a simulated client, with all that the checks need to know of it. */
final class SimulatedCall extends Call {
    /** A subscription, as its client saw it. */
    static final class Feed implements Subscriber {
        final String key;
        final List<ByteSlice> events = new ArrayList<>();
        boolean lost;

        Feed(String key) {
            this.key = key;
        }

        @Override
        public void event(ByteSlice encoded) {
            events.add(encoded);
        }

        @Override
        public void lost(String why) {
            lost = true;
        }
    }

    final SimulatedClient client;
    /** The command, or null for a subscription, which has a feed instead. */
    final @Nullable Command<?> command;

    final @Nullable Feed feed;
    /** The ids under which the call was sent, one for each number that its session gave it. */
    final List<Long> attempts = new ArrayList<>(1);
    /**
     * For each subscription whose earlier events must arrive before this call's result, how many events had arrived.
     */
    final Map<Feed, Integer> heard = new LinkedHashMap<>();

    /** The calls of the series that this call leads. */
    List<SimulatedCall> behind = List.of();

    int partition;

    @Nullable
    Outcome outcome;

    boolean mayHaveRun = true;

    @Nullable
    String whyGivenUp;

    private final List<SimulatedCall> subscribedBefore;

    private final Consumer<SimulatedCall> onEnd;

    SimulatedCall(
            SimulatedClient client, @Nullable Command<?> command, Envelope envelope, Consumer<SimulatedCall> onEnd) {
        super(envelope, command instanceof DataDependent<?>, client.deadlineMillis());
        this.subscribedBefore =
                client.subscriptions.stream().filter(SimulatedCall::ran).toList();
        this.client = client;
        this.command = command;

        this.feed = command == null ? new Feed(envelope.footprint().key(0)) : null;
        this.onEnd = onEnd;
    }

    boolean hasEnded() {
        return outcome != null || whyGivenUp != null;
    }

    /** Whether the client was told that the last attempt ran. */
    boolean ran() {
        return outcome != null && outcome.kind() != Outcome.Kind.REFUSED;
    }

    /** The ids of an attempt's runs: its own, and those of the reruns that leaders have logged. */
    static List<Long> runsOf(long attempt, Predicate<Long> wasSequenced) {
        List<Long> runs = new ArrayList<>(List.of(attempt));
        for (long run = Invocation.rerunSeed(attempt); wasSequenced.test(run); run = Invocation.rerunSeed(run)) {
            runs.add(run);
        }
        return runs;
    }

    long lastAttempt() {
        return attempts.get(attempts.size() - 1);
    }

    /** What {@link Client#call} would return, or throw. */
    @Nullable
    Object result() {
        if (outcome == null) {
            String why = requireNonNull(whyGivenUp);
            throw mayHaveRun ? new OutcomeUnknownException(why) : new NotRunException(why);
        }
        return resultOf(outcome);
    }

    @Nullable
    Object resultOf(Outcome any) {
        return command == null ? null : CommandType.of(command.getClass()).resultOf(command, any);
    }

    @Override
    public String toString() {
        return (command == null ? "A subscription" : command.getClass().getSimpleName()) + " "
                + RowNames.describe(footprint());
    }

    @Override
    protected @Nullable Subscriber subscriber() {
        return feed;
    }

    @Override
    protected void numbered(int at, long session, long number) {
        partition = at;
        attempts.add(Invocation.seedOf(at, session, number));
        client.history.moments.add(new ExecutionHistory.Moment(lastAttempt(), false));
    }

    @Override
    protected void answered(Outcome answer) {
        requireOpen();
        outcome = answer;
        if (ran()) {
            client.history.moments.add(new ExecutionHistory.Moment(lastAttempt(), true));
            for (SimulatedCall subscription : client.subscriptions) {
                Feed live = requireNonNull(subscription.feed);
                boolean inOrder = client.keysMove
                        ? footprint().keyCount() == 1 && subscribedBefore.contains(subscription)
                        : subscription.partition == partition;
                if (subscription.ran()
                        && !live.lost
                        && inOrder
                        && footprint().conflictsWith(Footprint.writes(live.key))) {
                    heard.put(live, live.events.size());
                }
            }
        }
        onEnd.accept(this);
    }

    @Override
    protected void gaveUp(boolean unknown, String why) {
        requireOpen();
        mayHaveRun = unknown;
        whyGivenUp = why;
        onEnd.accept(this);
    }

    private void requireOpen() {
        if (hasEnded()) {
            throw new Violation(this + " has ended twice.");
        }
    }
}
