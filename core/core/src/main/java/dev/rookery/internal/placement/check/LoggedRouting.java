package dev.rookery.internal.placement.check;

import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.placement.CommandSlots;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.KeySlot;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Routes each logged command by its logged {@link CommandSlots}, whatever this replica's oracle says. So a refusal or a
 * read replays alike everywhere. A write would leave a key where this oracle does not look for it, so there the replica
 * stops. For the event loop only.
 */
public final class LoggedRouting {
    private static final String CURE =
            " Start the node with the oracle that its leader has. The oracle may change only for keys that are not in use.";

    /** @param own the placement with this replica's own oracle */
    private record Routed(
            Envelope command,
            CommandSlots logged,
            Placement own,
            List<String> keys,
            List<KeySlot> slots,
            Map<String, KeySlot> differences) {}

    private final CurrentPlacement current;
    private final KeySample sample = new KeySample();

    /** The command that is being routed and has not been sequenced. */
    private @Nullable Routed routed;

    public LoggedRouting(CurrentPlacement current) {
        this.current = current;
    }

    public KeySample sample() {
        return sample;
    }

    /**
     * Runs an action that routes or sequences the command. Meanwhile the current placement has the logged slots, and a
     * task that is created keeps them.
     */
    public void route(Envelope command, CommandSlots logged, Runnable action) {
        if (logged.isEmpty()) {
            action.run();
            return;
        }
        Placement placement = current.get();
        List<String> keys = CommandSlots.keysOf(command);
        List<KeySlot> slots = logged.listed(keys.size());
        Map<String, KeySlot> differences = differences(keys, slots, placement);
        if (!logged.agreesOnUnlisted(keys, placement)) {
            throw new ReplicaFatalError(
                    "This node's oracle and the log disagree on one of a logged command's keys from "
                            + MessageText.quote(keys.get(slots.size())) + " on." + CURE,
                    null);
        }
        routed = new Routed(command, logged, placement, keys, slots, differences);
        if (differences.isEmpty()) {
            action.run();
        } else {
            // No placement change is lost here: one with such a key is refused, or stops the replica.
            current.enter(placement.withSlots(differences));
            action.run();
            current.enter(placement);
        }
        routed = null;
    }

    /** The slots of the command that is being routed. */
    public CommandSlots slots() {
        return routed == null ? CommandSlots.NONE : routed.logged();
    }

    /** Called when a logged command gets its sequence number. */
    public void sequencing() {
        Routed next = routed;
        if (next == null) {
            return;
        }
        routed = null;
        boolean moves = next.command().system() == SystemCommand.Placement.CHANGE;
        for (int i = 0; i < next.slots().size(); i++) {
            // A sole partition finds a key whatever its slot, and its order may yet be withdrawn.
            if (moves || (next.command().footprint().writesKey(i) && !next.own().isSole())) {
                written(next, next.keys().get(i), next.slots().get(i), moves);
            }
        }
    }

    /**
     * Stops the replica unless its oracle agrees that a single-partition command could write the key. The log has no
     * slots for the keys that an exclusive command was granted, and a standby gets those writes from another build's
     * effects. Any thread may call this.
     */
    public static void requireOnlyHere(Placement own, int partition, String key) {
        if (!own.isSole() && !(own.canPlace(key) && own.isOnlyDestination(partition, Footprint.writes(key)))) {
            throw new ReplicaFatalError(
                    "This node's oracle puts the key " + MessageText.quote(key) + " "
                            + own.keySlot(key).describe() + ", but a logged command has written it at partition "
                            + partition + " alone." + CURE,
                    null);
        }
    }

    private void written(Routed by, String key, KeySlot logged, boolean moves) {
        Placement own = by.own();
        if (by.differences().containsKey(key) && (moves || !own.agrees(key, logged))) {
            throw new ReplicaFatalError(
                    "This node's oracle puts the key " + MessageText.quote(key) + " "
                            + own.keySlot(key).describe() + ", but a logged command has "
                            + (moves ? "moved it while it was " : "written it ") + logged.describe() + "." + CURE,
                    null);
        }
        if (!moves) {
            sample.add(key, logged);
        }
    }

    private static Map<String, KeySlot> differences(List<String> keys, List<KeySlot> slots, Placement placement) {
        Map<String, KeySlot> differences = Map.of();
        for (int i = 0; i < slots.size(); i++) {
            if (!placement.keySlot(keys.get(i)).equals(slots.get(i))) {
                differences = differences.isEmpty() ? new HashMap<>() : differences;
                differences.put(keys.get(i), slots.get(i));
            }
        }
        return differences;
    }
}
