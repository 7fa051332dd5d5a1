package dev.rookery.internal.schema;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.ValueCompatibilityCheck;
import dev.rookery.internal.schema.SchemaComparison.Place;
import dev.rookery.internal.schema.SchemaComparison.Subject;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tries the objects that a {@link SchemaComparison} leaves in doubt. For one thread. */
public final class StoredDataCheck implements ObjectReader.Visitor {
    private static final int TIMERS_PER_PAGE = 1024;
    private static final int SAMPLED_KEYS = 256;
    private static final int SAMPLED_NAMES = 4;

    private final SchemaComparison comparison;
    private final ObjectCompatibilityCheck fit;
    private final ObjectReader.Visitor decoder;

    /** One object that does not fit is enough for each subject, which then leaves this map. */
    private final Map<Subject, List<SchemaDifference>> inDoubt;

    private final Set<String> refusals = new LinkedHashSet<>();

    /** The decoder is to decode an object with the code, or to throw a {@link CodecException}. */
    public StoredDataCheck(SchemaComparison comparison, ObjectReader.Visitor decoder) {
        this.comparison = comparison;
        this.decoder = decoder;
        inDoubt = new HashMap<>(comparison.differences());
        fit = new ObjectCompatibilityCheck(
                comparison.stored(),
                comparison.code(),
                comparison.isGoingBack()
                        ? ValueCompatibilityCheck.Reader.PREDECESSOR
                        : ValueCompatibilityCheck.Reader.SUCCESSOR);
    }

    /** Visits all that a store has in doubt. It may wait for the disk. */
    public void visitAll(ObjectReader store) {
        if (needsAll(Place.OBJECTS) || needsAll(Place.TABLE)) {
            store.forEach(this);
            return;
        }
        if (hasDoubts(Place.OBJECTS)) {
            visitSample(store);
        }
        if (hasDoubts(Place.TIMERS)) {
            List<Timer.Due> page = new ArrayList<>();
            Timer.Due last = null;
            // The store is not read from within its own scan.
            do {
                page.clear();
                store.forEachTimer(last, due -> page.add(due) && page.size() < TIMERS_PER_PAGE);
                for (Timer.Due due : page) {
                    ByteSlice timer = store.get(due.key(), due.name());
                    if (timer != null) {
                        visit(due.key(), due.name(), timer);
                    }
                    last = due;
                }
            } while (page.size() == TIMERS_PER_PAGE && needsAll(Place.TIMERS));
        }
    }

    @Override
    public void visit(String key, String name, ByteSlice encoded) {
        Timer timer = Timer.decode(name, encoded);
        String table = RowNames.tableOf(name);
        List<Subject> subjects = new ArrayList<>();
        if (timer != null) {
            subjects.add(new Subject(Place.TIMERS, timer.command().type()));
        } else {
            subjects.add(new Subject(Place.OBJECTS, new Decoder(encoded).text()));
            if (table != null) {
                subjects.add(new Subject(Place.TABLE, table));
            }
        }
        subjects.retainAll(inDoubt.keySet());
        String why = subjects.isEmpty() ? null : whyUnfit(key, name, encoded);
        if (why == null) {
            return;
        }
        String what = timer != null
                ? "A timer"
                : name.isEmpty() ? "The object" : "The object with " + RowNames.describe(name);
        refusals.add(what + " at the key " + MessageText.quote(key) + " does not fit this "
                + (comparison.isGoingBack() ? "earlier " : "") + "release: " + why);
        for (Subject subject : subjects) {
            inDoubt.getOrDefault(subject, List.of()).forEach(difference -> refusals.add(difference.sentence()));
            inDoubt.remove(subject);
        }
    }

    /** Empty if all objects so far fit. */
    public List<String> refusals() {
        return List.copyOf(refusals);
    }

    private boolean hasDoubts(Place place) {
        return inDoubt.keySet().stream().anyMatch(subject -> subject.place() == place);
    }

    private boolean needsAll(Place place) {
        return inDoubt.entrySet().stream()
                .filter(entry -> entry.getKey().place() == place)
                .flatMap(entry -> entry.getValue().stream())
                .anyMatch(difference -> difference.severity() != SchemaDifference.Severity.SAMPLED);
    }

    /** The first keys' own objects, and their first named objects and rows. It is short enough for any release. */
    private void visitSample(ObjectReader store) {
        List<String> prefixes = new ArrayList<>(List.of(""));
        comparison.stored().tables().keySet().forEach(table -> prefixes.add(RowNames.MARKER + table + ":"));
        for (String key : store.keys("", SAMPLED_KEYS, any -> true)) {
            ByteSlice own = store.get(key, "");
            if (own != null) {
                visit(key, "", own);
            }
            for (String prefix : prefixes) {
                store.scan(key, new NameRange(prefix, prefix + Character.MAX_VALUE, SAMPLED_NAMES, false))
                        .forEach((name, encoded) -> visit(key, name, encoded));
            }
        }
    }

    private @Nullable String whyUnfit(String key, String name, ByteSlice encoded) {
        String why = fit.fit(name, encoded).whyNot();
        if (why != null) {
            return why;
        }
        try {
            decoder.visit(key, name, encoded);
            return null;
        } catch (CodecException e) {
            return e.getMessage();
        }
    }
}
