package dev.rookery.internal.client;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.Series;
import dev.rookery.internal.protocol.SessionOrdering;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An ordered client's {@link Series} in flight. The client has no other call in flight meanwhile.
 *
 * <p>Each call goes to its own partition, behind a stage command. When all partitions have staged all their calls, the
 * head follows, and each call then gets its outcome as any other call does. No call runs without the head. So until the
 * head is sent, and again if it is refused, the series can be abandoned, and its calls sent another way.
 */
final class CallSeries {
    /** The series' calls to the {@link OrderedWindow}. */
    interface Router {
        void send(Call call);

        /** Takes back all calls that are in flight at that partition. */
        List<Call> takeBack(int partition);

        /** Learns the locations in a refusal. */
        void learn(Call call, Outcome misrouted);

        /** Takes the calls of an abandoned series, none of which has run. */
        void sendSingly(List<Call> calls);
    }

    private static final Set<Outcome.Kind> NOT_SEQUENCED =
            Set.of(Outcome.Kind.BUSY, Outcome.Kind.MISROUTED, Outcome.Kind.REFUSED);

    private enum Phase {
        STAGING,
        HEAD_SENT,
        ABANDONED
    }

    /** A stage command, or the head. The series takes their outcomes from the router. */
    private final class OwnCall extends Call {
        long session;
        long number;

        OwnCall(Envelope envelope, int partition, long deadlineMillis) {
            super(envelope, false, deadlineMillis);
            pin(partition);
            ordering = SessionOrdering.FIRST;
        }

        @Override
        protected void numbered(int partition, long inSession, long as) {
            session = inSession;
            number = as;
            if (phase == Phase.HEAD_SENT && plan.headCall() != null) {
                plan.headCall().numbered(partition, inSession, as);
            }
        }

        @Override
        protected void answered(Outcome outcome) {}

        @Override
        protected void gaveUp(boolean mayHaveRun, String why) {}
    }

    private final SeriesPlan plan;
    private final Router router;
    private final Map<Integer, List<Call>> byPartition = new TreeMap<>();
    private final List<Series.Part> staged = new ArrayList<>();
    private final long stagingDeadlineMillis;

    /** The latest of the calls' deadlines, so that no call is sent after its stage command has been given up. */
    private long deadlineMillis;

    private Phase phase = Phase.STAGING;
    private long epoch;

    CallSeries(SeriesPlan plan, Router router, long stagingDeadlineMillis) {
        this.plan = plan;
        this.router = router;
        this.stagingDeadlineMillis = stagingDeadlineMillis;
        this.deadlineMillis = plan.calls().get(0).deadlineMillis;
        for (Call call : plan.calls()) {
            byPartition
                    .computeIfAbsent(call.coordinator, unused -> new ArrayList<>())
                    .add(call);
            deadlineMillis = call.deadlineMillis - deadlineMillis > 0 ? call.deadlineMillis : deadlineMillis;
        }
    }

    void start() {
        byPartition.forEach((partition, calls) -> {
            router.send(new OwnCall(Series.stage(calls.size()), partition, deadlineMillis));
            for (Call call : calls) {
                call.ordering = SessionOrdering.NEXT;
                router.send(call);
            }
        });
    }

    boolean isStaging() {
        return phase == Phase.STAGING;
    }

    /** Abandons a series that a partition is slow to stage, so that the calls before its first one there can run. */
    void abandonIfLate(long nowMillis) {
        if (stagingDeadlineMillis - nowMillis <= 0) {
            abandonIfStaging();
        }
    }

    void abandonIfStaging() {
        if (isStaging()) {
            abandon();
        }
    }

    /** Hears of every outcome. Returns true if the series has consumed it, and false if the router must handle it. */
    boolean tryConsume(Call call, Outcome outcome) {
        if (outcome.kind() == Outcome.Kind.MISROUTED) {
            router.learn(call, outcome);
        }
        if (!(call instanceof OwnCall own)) {
            // A call that is staged has no outcome, so one that has was turned away.
            boolean isTurnedAway = isStaging();
            abandonIfStaging();
            return isTurnedAway && plan.headCall() != null;
        }
        if (isStaging()) {
            stageAnswered(own, outcome);
        } else if (NOT_SEQUENCED.contains(outcome.kind())) {
            abandon();
        } else if (plan.headCall() != null) {
            plan.headCall().answered(outcome);
        }
        return true;
    }

    /** Hears of every call that is given up. */
    void gaveUp(Call call, boolean wasSent, String why) {
        boolean isHead = phase == Phase.HEAD_SENT && call instanceof OwnCall;
        if (isStaging() || (isHead && !wasSent)) {
            abandon();
        } else if (isHead) {
            // If the head is lost, the open calls get no outcome, and would hold up later calls until they time out.
            takeBack().forEach(open -> open.gaveUp(true, why));
            if (plan.headCall() != null) {
                plan.headCall().gaveUp(true, why);
            }
        }
    }

    /** Whether any of the calls may have run. None has unless the head was sent, and was not refused. */
    boolean mayHaveRun() {
        return phase == Phase.HEAD_SENT;
    }

    private void stageAnswered(OwnCall stage, Outcome outcome) {
        Series.Staged result = resultOf(outcome);
        if (result == null || (!staged.isEmpty() && result.epoch() != epoch)) {
            abandon();
            return;
        }
        epoch = result.epoch();
        staged.add(new Series.Part(stage.coordinator, stage.session, stage.number, result.build()));
        if (staged.size() == byPartition.size()) {
            phase = Phase.HEAD_SENT;
            Envelope head = plan.head().withSeries(new Series(epoch, List.copyOf(staged)));
            router.send(new OwnCall(head, plan.coordinator(), deadlineMillis));
        }
    }

    private static Series.@Nullable Staged resultOf(Outcome outcome) {
        try {
            return outcome.kind() == Outcome.Kind.DONE ? Series.Staged.of(outcome) : null;
        } catch (MalformedException e) {
            return null;
        }
    }

    private void abandon() {
        phase = Phase.ABANDONED;
        List<Call> calls = takeBack();
        if (plan.headCall() == null) {
            router.sendSingly(calls);
        } else {
            plan.headCall().gaveUp(false, "A partition has not taken the series.");
        }
    }

    private List<Call> takeBack() {
        List<Call> calls = new ArrayList<>();
        byPartition.keySet().forEach(partition -> calls.addAll(router.takeBack(partition)));
        calls.removeIf(OwnCall.class::isInstance);
        return calls;
    }
}
