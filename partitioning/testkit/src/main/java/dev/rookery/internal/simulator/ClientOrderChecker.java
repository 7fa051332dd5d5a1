package dev.rookery.internal.simulator;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks that an ordered client gets no result while an earlier call of its own has yet to be sequenced. Any observer could
 * then see the later call, and miss the earlier. The {@link LinearizationChecker} notices that only if one has tried. It also checks that a series is sequenced whole or not at all.
 */
final class ClientOrderChecker {
    private record Earlier(SimulatedCall call, int sequencedAt) {}

    private ClientOrderChecker() {}

    static void check(ExecutionHistory history) {
        Map<Long, Integer> returnedAt = new HashMap<>();
        List<ExecutionHistory.Moment> moments = history.moments;
        for (int i = 0; i < moments.size(); i++) {
            if (moments.get(i).returned()) {
                returnedAt.put(moments.get(i).command(), i);
            }
        }
        Map<SimulatedClient, Earlier> lastSequenced = new HashMap<>();
        for (SimulatedCall call : history.requests) {
            if (call.behind.stream().anyMatch(behind -> isSequenced(history, behind) != isSequenced(history, call))) {
                throw new Violation("Only a part of the series of " + call + " was sequenced.");
            }
            if (!call.client.ordered || !call.ran()) {
                continue;
            }
            Earlier earlier = lastSequenced.get(call.client);
            if (earlier != null
                    && earlier.sequencedAt > returnedAt.getOrDefault(call.lastAttempt(), Integer.MAX_VALUE)) {
                throw new Violation(call + " gave its result while its ordered client's earlier call " + earlier.call
                        + " could still be overtaken.");
            }
            int sequencedAt = history.momentsBeforeSequencing.getOrDefault(call.lastAttempt(), 0);
            if (earlier == null || sequencedAt > earlier.sequencedAt) {
                lastSequenced.put(call.client, new Earlier(call, sequencedAt));
            }
        }
    }

    private static boolean isSequenced(ExecutionHistory history, SimulatedCall call) {
        return call.attempts.stream().anyMatch(history.momentsBeforeSequencing::containsKey);
    }
}
