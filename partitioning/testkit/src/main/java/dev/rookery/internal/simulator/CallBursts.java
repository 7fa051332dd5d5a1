package dev.rookery.internal.simulator;

import dev.rookery.Command;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Has ordered clients of the {@link AllFeaturesService} make many calls at once, each on one key, so that they go as
 * series. Users alone seldom cause one, since each has only one call open.
 */
final class CallBursts {
    private static final int MIN_CALLS = 6;
    private static final int MAX_CALLS = 11;
    private static final int MAX_BURSTS = 5;

    private final SimulationContext context;
    private final EventQueue events;
    private int bursts;

    CallBursts(SimulationContext context) {
        this.context = context;
        this.events = context.events();
    }

    boolean isDue(SimulatedClient client) {
        return client.ordered && context.plan().isAllFeatures() && bursts < MAX_BURSTS && events.oneIn(6);
    }

    /** Sends one burst, and returns its calls. They do not count among the run's commands, which a release rations. */
    List<SimulatedCall> send(SimulatedClient client, Consumer<SimulatedCall> onEnd) {
        bursts++;
        int keyCount = Math.max(2, context.scenario().config().initialPartitions());
        // Neighbouring keys start on different partitions.
        List<String> keys = IntStream.iterate(events.random.nextInt(keyCount), key -> key + (events.oneIn(8) ? 0 : 1))
                .limit(events.random.nextInt(MIN_CALLS, MAX_CALLS + 1))
                .mapToObj(key -> "k" + key % keyCount)
                .toList();
        List<Command<?>> commands = keys.stream().map(this::commandOn).toList();
        if (!client.subscriptions.isEmpty() || !events.oneIn(3)) {
            return commands.stream().map(command -> client.send(command, onEnd)).toList();
        }
        Command<?> head =
                new AllFeaturesService.Mix(List.of(), keys.stream().distinct().toList(), events.oneIn(8));
        return client.sendSeries(head, commands, onEnd);
    }

    private Command<?> commandOn(String key) {
        if (events.oneIn(3)) {
            return new AllFeaturesService.Mix(List.of(key), List.of(), false);
        }
        return events.oneIn(8)
                ? new AllFeaturesService.Each(List.of(key), true, "")
                : new AllFeaturesService.Mix(List.of(), List.of(key), events.oneIn(8));
    }
}
