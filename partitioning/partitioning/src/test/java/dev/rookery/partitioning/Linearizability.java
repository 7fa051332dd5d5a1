package dev.rookery.partitioning;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Searches for an order of a history's calls that keeps real time, and in which the {@link RegisterModel} gives every result
 * that was seen: Wing and Gong's search, with Lowe's memory of the points already tried. A call that may have run can
 * take effect at any time after its start, or never.
 */
final class Linearizability {
    private record Point(BitSet done, Map<String, Long> state) {}

    private Linearizability() {}

    /** Empty if the history is linearizable; otherwise the call that no order gets past. */
    static Optional<RecordedCall> violation(List<RecordedCall> history) {
        List<RecordedCall> calls = history.stream()
                .sorted(Comparator.comparing((RecordedCall call) -> !call.isAnswered())
                        .thenComparing(RecordedCall::start))
                .toList();
        int answered = (int) calls.stream().filter(RecordedCall::isAnswered).count();
        Set<Point> seen = new HashSet<>();
        Deque<Point> open = new ArrayDeque<>(List.of(new Point(new BitSet(), Map.of())));
        RecordedCall furthest = null;
        while (!open.isEmpty()) {
            Point point = open.pop();
            if (point.done().nextClearBit(0) >= answered) {
                return Optional.empty();
            }
            List<Integer> candidates = new ArrayList<>();
            RecordedCall firstToEnd = null;
            for (int i = point.done().nextClearBit(0);
                    i < answered && (firstToEnd == null || calls.get(i).start() < firstToEnd.end());
                    i = point.done().nextClearBit(i + 1)) {
                candidates.add(i);
                firstToEnd = firstToEnd == null || calls.get(i).end() < firstToEnd.end() ? calls.get(i) : firstToEnd;
            }
            for (int i = answered; i < calls.size(); i++) {
                if (!point.done().get(i) && calls.get(i).start() < firstToEnd.end()) {
                    candidates.add(i);
                }
            }
            furthest = furthest == null || furthest.end() < firstToEnd.end() ? firstToEnd : furthest;
            // Pushed backwards, so that a call without an answer is the last resort.
            for (int i = candidates.size() - 1; i >= 0; i--) {
                after(point, candidates.get(i), calls).filter(seen::add).ifPresent(open::push);
            }
        }
        return Optional.of(furthest);
    }

    private static Optional<Point> after(Point point, int index, List<RecordedCall> calls) {
        RecordedCall call = calls.get(index);
        RegisterModel.Step step = RegisterModel.apply(point.state(), call.op());
        // Where a call without an answer changes nothing, leaving it out is as good.
        if (call.isAnswered()
                ? !call.result().equals(step.result())
                : step.state().equals(point.state())) {
            return Optional.empty();
        }
        BitSet done = (BitSet) point.done().clone();
        done.set(index);
        return Optional.of(new Point(done, step.state()));
    }
}
