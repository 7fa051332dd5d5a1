package dev.rookery.internal.crossing;

import dev.rookery.internal.placement.Change;
import dev.rookery.internal.placement.Farewell;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Event;
import dev.rookery.internal.state.LocalView;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A partition's part in a step of dynamic placement. Ownership has changed in the sequencer; this is the write by which the objects
 * follow. What it sends is kept like any value, in snapshots too, until the other partition's log has it.
 */
final class MoveJob extends SharedJob {
    private final int self;
    private final Placement after;
    private final Arrivals arrivals;
    private final Set<Integer> targets = new TreeSet<>();
    private final Map<Integer, Cargo> awaited = new TreeMap<>();

    /** Where this partition finds what it sends. */
    private final List<String> keysOut = new ArrayList<>();

    private final List<Integer> shelvesOut = new ArrayList<>();
    private final Footprint held;
    private final List<Event> farewells;
    private @Nullable LocalView view;
    private int keysGone;

    /** It is made in the epoch before its step. */
    MoveJob(Site site, Shared command, @Nullable Slot slot, Inbox inbox, Port port, Arrivals arrivals) {
        super(site, command, slot, inbox, port);
        Change change = Change.of(command.envelope());
        Placement before = site.placement();
        this.self = site.self().partition();
        this.after = before.after(change);
        this.arrivals = arrivals;
        List<String> keys = new ArrayList<>();
        boolean wholeShelves = false;
        if (change instanceof Change.Move move) {
            for (Map.Entry<String, Integer> key : move.keys().entrySet()) {
                if (takesPart(before.owner(key.getKey()), key.getValue(), keysOut, key.getKey())) {
                    keys.add(key.getKey());
                }
            }
            for (Map.Entry<Integer, Integer> moved : move.slots().entrySet()) {
                wholeShelves |= takesPart(before.home(moved.getKey()), moved.getValue(), shelvesOut, moved.getKey());
            }
        } else if (change instanceof Change.Join join) {
            wholeShelves = takesPart(command.coordinator(), join.partition(), shelvesOut, Placement.EVERYWHERE_SHELF);
        } else {
            // Subscribers of the keys that are placed everywhere change over at this point.
            wholeShelves = true;
        }
        // The keys of a shelf cannot be listed in the sequencer.
        this.held = wholeShelves ? Footprint.everything() : Footprint.writes(keys);
        Set<String> heard = site.sessions().subscriptions().keys();
        this.farewells = (wholeShelves ? heard.stream() : keys.stream().filter(heard::contains))
                .filter(key -> before.holds(self, key) && !after.holds(self, key))
                .sorted()
                .map(key -> new Farewell(after.epoch(), after.actor(key)).event(key))
                .toList();
    }

    Placement after() {
        return after;
    }

    @Override
    public Footprint footprint() {
        return held;
    }

    @Override
    protected Status attempt(Resumer resumer) {
        if (view == null) {
            view = localView();
            inbox.wake(resumer);
            ship(view);
        }
        LocalView own = view;
        awaited.values().removeIf(cargo -> cargo.unload(inbox, own));
        if (!awaited.isEmpty()) {
            return Status.PARKED;
        }
        farewells.forEach(own::emit);
        return finish(Outcome.NOTHING);
    }

    @Override
    protected void released() {
        site.environment().instruments().keysMoved(keysGone);
        if (!held.isReadOnly()) {
            arrivals.stepped(placement(), after);
        }
    }

    private <T> boolean takesPart(int source, int target, List<T> out, T what) {
        if (source == self) {
            targets.add(target);
            out.add(what);
        } else if (target == self) {
            awaited.putIfAbsent(source, new Cargo(site.service(), source));
        }
        return source == self || target == self;
    }

    private void ship(LocalView own) {
        Store store = site.store();
        Set<String> keys = new TreeSet<>(keysOut);
        shelvesOut.forEach(shelf -> store.keysOn(shelf).forEach(keys::add));
        keysGone = (int) keys.stream()
                .filter(key -> store.has(key) && !after.holds(self, key))
                .count();
        for (int target : targets) {
            List<Place> places = new ArrayList<>();
            keys.stream()
                    .filter(key -> after.holds(target, key))
                    .forEach(key -> store.forEachUnder(key, (same, name, object) -> places.add(new Place(key, name))));
            Cargo.pack(site.service(), store, places, (subject, value) -> send(target, subject, value));
            places.stream()
                    .filter(place -> !after.holds(self, place.key()))
                    .forEach(place -> own.set(place.key(), place.name(), null));
        }
    }
}
