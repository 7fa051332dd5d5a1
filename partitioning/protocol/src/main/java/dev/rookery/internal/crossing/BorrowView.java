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
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One run's view at a borrower. Its own objects are changed in place, and the lenders' are copies whose changes go back at the end. */
final class BorrowView implements View {
    /** Sends a request, and gives its answer if that has come. */
    interface Lenders {
        @Nullable
        Bytes ask(Inbox.Key answer, Bytes request);
    }

    private final int self;
    private final Service service;
    private final Placement placement;
    private final LocalView local;
    private final Map<Place, Bytes> ahead;
    private final Lenders lenders;
    private final Touches touches;

    /** How many requests this run has had for each lender. */
    private final Map<Integer, Integer> requests = new TreeMap<>();

    /** What each of the lenders' places holds that this run has reached. */
    private final Map<Place, Optional<PRObject>> borrowed = new HashMap<>();

    /** These two have what the lenders must hear of, which includes keys that are placed everywhere. */
    private final Set<Place> written = new LinkedHashSet<>();

    private final List<Event> events = new ArrayList<>();
    private @Nullable Map<Integer, Bytes> completions;

    BorrowView(
            Site site, Placement placement, LocalView local, Map<Place, Bytes> ahead, int[] others, Lenders lenders) {
        this.self = site.self().partition();
        this.service = site.service();
        this.placement = placement;
        this.local = local;
        this.ahead = ahead;
        this.lenders = lenders;
        this.touches = new Touches(site.service());
        for (int lender : others) {
            requests.put(lender, 0);
        }
    }

    /** The value for lack of which the run was undone, or null. */
    Inbox.@Nullable Key missing() {
        return touches.missing();
    }

    /** One for each lender, even if nothing was written. */
    Map<Integer, Bytes> completions() {
        if (completions == null) {
            Map<Integer, Loan> loans = new TreeMap<>();
            requests.forEach((lender, count) -> loans.put(lender, new Loan(count)));
            for (Place place : written) {
                PRObject object = get(place.key(), place.name());
                Bytes encoded = object == null ? Bytes.EMPTY : service.encode(object);
                holders(place.key(), loans).forEach(loan -> loan.write(place, encoded));
            }
            events.forEach(event -> holders(event.key(), loans).forEach(loan -> loan.emit(event)));
            Map<Integer, Bytes> made = new TreeMap<>();
            loans.forEach((lender, loan) -> made.put(lender, loan.completion()));
            completions = made;
        }
        return completions;
    }

    @Override
    public @Nullable PRObject get(String key, String name) {
        if (placement.holds(self, key)) {
            return local.get(key, name);
        }
        Place place = new Place(key, name);
        Optional<PRObject> known = borrowed.get(place);
        if (known != null) {
            return known.orElse(null);
        }
        Bytes encoded = ahead.get(place);
        return borrow(
                place,
                encoded == null ? request(key, Loan.requestGet(key, name)).rest() : encoded);
    }

    @Override
    public void beforeChange(String key, String name, PRObject object) {
        noteWritten(key, name);
        if (placement.holds(self, key)) {
            local.beforeChange(key, name, object);
        }
    }

    @Override
    public void set(String key, String name, @Nullable PRObject object) {
        noteWritten(key, name);
        if (placement.holds(self, key)) {
            local.set(key, name, object);
        } else {
            borrowed.put(new Place(key, name), Optional.ofNullable(object));
        }
    }

    /** The lender answers without this run's changes, so it is asked for one more object for each that may be gone. */
    @Override
    public SortedMap<String, PRObject> scan(String key, String from, String to, int limit) {
        if (placement.holds(self, key)) {
            return local.scan(key, from, to, limit);
        }
        List<String> changed = written.stream()
                .filter(place -> place.key().equals(key))
                .map(Place::name)
                .filter(name -> !name.isEmpty() && name.compareTo(from) >= 0 && name.compareTo(to) < 0)
                .toList();
        Decoder in = request(key, Loan.requestScan(key, from, to, (int)
                Math.min(Integer.MAX_VALUE, (long) limit + changed.size())));
        TreeMap<String, PRObject> found = new TreeMap<>();
        while (in.hasMore()) {
            String name = in.text();
            found.compute(name, (unused, none) -> borrow(new Place(key, name), in.bytes()));
        }
        changed.forEach(name -> found.compute(name, (unused, before) -> get(key, name)));
        while (found.size() > limit) {
            found.pollLastEntry();
        }
        return found;
    }

    @Override
    public void emit(Event event) {
        if (placement.holds(self, event.key())) {
            local.emit(event);
        }
        if (placement.owner(event.key()) != self) {
            events.add(event);
        }
    }

    /** What cannot go back must fail the command while that can still be undone. */
    @Override
    public void finish() {
        completions()
                .values()
                .forEach(completion -> service.withinLimit(completion, "What the command writes at another partition"));
    }

    @Override
    public void undo() {
        completions = null;
        borrowed.clear();
        written.clear();
        events.clear();
        local.undo();
    }

    private void noteWritten(String key, String name) {
        if (placement.owner(key) != self) {
            completions = null;
            written.add(new Place(key, name));
        }
    }

    private Collection<Loan> holders(String key, Map<Integer, Loan> loans) {
        return placement.isEverywhere(key) ? loans.values() : List.of(requireNonNull(loans.get(placement.owner(key))));
    }

    private @Nullable PRObject borrow(Place place, Bytes encoded) {
        return borrowed.computeIfAbsent(
                        place,
                        unused -> encoded.length() == 0 ? Optional.empty() : Optional.of(service.decode(encoded)))
                .orElse(null);
    }

    private Decoder request(String key, Bytes request) {
        int lender = placement.owner(key);
        service.withinLimit(request, "The name of an object");
        touches.next();
        Inbox.Key answer = new Inbox.Key(lender, Message.Subject.SHARE + requests.merge(lender, 1, Integer::sum));
        return touches.open(key, answer, lenders.ask(answer, request));
    }
}
