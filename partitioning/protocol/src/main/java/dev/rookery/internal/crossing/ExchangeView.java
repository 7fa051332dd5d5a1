package dev.rookery.internal.crossing;

import static java.util.Objects.requireNonNull;

import dev.rookery.PRObject;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.state.Event;
import dev.rookery.internal.state.LocalView;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.View;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One run's view of all destinations' objects. This partition's are changed in place, and the others' are copies that
 * are dropped afterwards.
 *
 * <p>Every destination runs the same handler on the same values, so all come to the same first touches in the same order.
 * At each, the owner sends its answer, and the others wait for that.
 */
final class ExchangeView implements View {
    /** Takes what this partition has for one first touch. */
    interface Sender {
        void send(int touch, Bytes content);
    }

    private final int self;
    private final Placement placement;
    private final Service service;
    private final LocalView local;
    private final Map<Place, Bytes> ahead;
    private final Inbox inbox;
    /** Null for a speculative run, from which nothing may leave. */
    private final @Nullable Sender sender;
    /** What each place holds that this run has reached, whoever owns it. */
    private final Map<Place, Optional<PRObject>> reached = new HashMap<>();

    private final Set<Place> replaced = new HashSet<>();
    private final Set<Place> written = new HashSet<>();
    private final Touches touches;

    ExchangeView(
            Site site,
            Placement placement,
            LocalView local,
            Map<Place, Bytes> ahead,
            Inbox inbox,
            @Nullable Sender sender) {
        this.self = site.self().partition();
        this.placement = placement;
        this.touches = new Touches(site.service());
        this.service = site.service();
        this.local = local;
        this.ahead = ahead;
        this.inbox = inbox;
        this.sender = sender;
    }

    /** The value for lack of which the run was undone, or null. */
    Inbox.@Nullable Key missing() {
        return touches.missing();
    }

    /** What each place holds that this run has changed, and not undone. */
    Map<Place, Optional<PRObject>> changed() {
        return written.stream().collect(Collectors.toMap(place -> place, place -> requireNonNull(reached.get(place))));
    }

    @Override
    public @Nullable PRObject get(String key, String name) {
        Place place = new Place(key, name);
        Optional<PRObject> known = reached.get(place);
        if (known != null) {
            return known.orElse(null);
        }
        Bytes encoded = isEverywhere(key) ? Bytes.EMPTY : ahead.get(place);
        if (encoded == null) {
            encoded = touch(key, () -> Touches.answerGet(service, local, key, name))
                    .rest();
        }
        return reach(place, encoded);
    }

    @Override
    public void beforeChange(String key, String name, PRObject object) {
        written.add(new Place(key, name));
        // An object stored by this run needs no copy, and making one could fail at its owner alone.
        if (isLocal(key) && !replaced.contains(new Place(key, name))) {
            local.beforeChange(key, name, object);
        }
    }

    @Override
    public void set(String key, String name, @Nullable PRObject object) {
        Place place = new Place(key, name);
        reached.put(place, Optional.ofNullable(object));
        written.add(place);
        if (isLocal(key)) {
            replaced.add(place);
            local.set(key, name, object);
        }
    }

    /** The owner's answer includes this run's changes, since it has made them too. */
    @Override
    public SortedMap<String, PRObject> scan(String key, String from, String to, int limit) {
        if (isEverywhere(key)) {
            SortedMap<String, PRObject> found = local.scan(key, from, to, limit);
            found.keySet().forEach(name -> reach(new Place(key, name), Bytes.EMPTY));
            return found;
        }
        Decoder in = touch(key, () -> Touches.answerScan(service, local, key, from, to, limit));
        SortedMap<String, PRObject> found = new TreeMap<>();
        while (in.hasMore()) {
            String name = in.text();
            found.put(name, requireNonNull(reach(new Place(key, name), in.bytes())));
        }
        return found;
    }

    @Override
    public void emit(Event event) {
        if (isLocal(event.key())) {
            local.emit(event);
        }
    }

    @Override
    public void undo() {
        written.clear();
        local.undo();
    }

    private boolean isLocal(String key) {
        return placement.holds(self, key);
    }

    private boolean isEverywhere(String key) {
        return placement.isEverywhere(key);
    }

    private @Nullable PRObject reach(Place place, Bytes encoded) {
        return reached.computeIfAbsent(
                        place,
                        unused -> Optional.ofNullable(
                                isLocal(place.key())
                                        ? local.get(place.key(), place.name())
                                        : encoded.length() == 0 ? null : service.decode(encoded)))
                .orElse(null);
    }

    /** What the key's owner writes for this touch. */
    private Decoder touch(String key, Supplier<Bytes> atOwner) {
        Inbox.Key expected = new Inbox.Key(placement.owner(key), Message.Subject.SHARE + touches.next());
        if (sender == null || !isLocal(key)) {
            return touches.open(key, expected, sender == null ? null : inbox.get(expected));
        }
        Bytes answer = atOwner.get();
        sender.send(expected.subject(), answer);
        return touches.open(key, expected, answer);
    }
}
