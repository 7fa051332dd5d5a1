package dev.rookery.internal.simulator;

import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.SystemCommand;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks that a new client reaches every key of the other partitions while one is down, whatever it guesses first. */
final class AvailabilityChecker {
    private static final int MAX_KEYS = 16;

    private AvailabilityChecker() {}

    /**
     * Stops one partition of a quiescent cluster for good, and subscribes to some of the others' keys.
     *
     * @return says which key the client has yet to reach, or gives null
     */
    static Supplier<@Nullable String> start(
            SimulationContext context, List<SimulatedLog> logs, List<String> keys, PartitioningOracle oracle) {
        List<SimulatedLog> members = logs.stream()
                .filter(log -> log.partition != Node.ORACLE
                        && !log.isShutDown()
                        && placementAt(log).layout().has(log.partition))
                .toList();
        if (members.size() < 2) {
            return () -> null;
        }
        SimulatedLog down = context.events().oneOf(members);
        Placement placement = placementAt(down);
        down.shutDown();
        Map<Integer, Long> quiescentAt = members.stream()
                .collect(Collectors.toMap(
                        log -> log.partition,
                        log -> log.members.get(0).state().sessions().nextSequenceNumber()));
        SimulatedClient client = SimulatedClient.newcomer(context, oracle);
        List<SimulatedCall> calls = keys.stream()
                .distinct()
                .filter(key -> placement.canPlace(key) && placement.owner(key) != down.partition)
                .limit(MAX_KEYS)
                .map(client::subscribe)
                .toList();
        return () -> calls.stream()
                .filter(call -> call.outcome == null && !isBehindTimer(call, context.history(), quiescentAt))
                .findFirst()
                .map(call -> call + " has no answer while only partition " + down.partition + " is down")
                .orElse(null);
    }

    /**
     * Whether the call has reached its key's owner, and is sequenced there after a timer that has fired meanwhile. That
     * timer's command may have other partitions, and hold the key until the stopped one is back.
     */
    private static boolean isBehindTimer(SimulatedCall call, ExecutionHistory history, Map<Integer, Long> quiescentAt) {
        return history.commandsFrom(call.partition, quiescentAt.getOrDefault(call.partition, Long.MAX_VALUE)).stream()
                .dropWhile(command -> command.invocation.envelope().system() != SystemCommand.Timer.FIRE)
                .anyMatch(command -> call.attempts.contains(command.invocation.seed()));
    }

    private static Placement placementAt(SimulatedLog log) {
        return log.members.get(0).state().placement();
    }
}
