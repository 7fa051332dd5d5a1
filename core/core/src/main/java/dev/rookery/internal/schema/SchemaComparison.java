package dev.rookery.internal.schema;

import static dev.rookery.internal.util.MessageText.quote;

import dev.rookery.internal.codec.WireType;
import dev.rookery.internal.schema.Declaration.Group;
import dev.rookery.internal.schema.SchemaDifference.Severity;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Compares a stored schema with the code's. New code must declare its renames, removals and new types. Code that has
 * been active before could not, so for it the stored data decides, as it does for whatever new code retires. See
 * {@link StoredDataCheck}. Immutable.
 */
public final class SchemaComparison {
    /** What a difference bears on. */
    record Subject(Place place, String name) {}

    /** Where the values of a subject are. */
    enum Place {
        OBJECTS,
        TABLE,
        TIMERS,
        /** Results and events are read only by clients. */
        CLIENTS
    }

    private final ServiceSchema stored;
    private final ServiceSchema code;
    private final boolean isGoingBack;
    private final boolean isPeer;
    private final Map<Subject, List<SchemaDifference>> differences = new LinkedHashMap<>();

    private SchemaComparison(ServiceSchema stored, ServiceSchema code, boolean isPeer) {
        this.stored = stored;
        this.code = code;
        this.isPeer = isPeer;
        isGoingBack = !isPeer && stored.hasBeenActive(code);
        for (Declaration declaration : stored.declarations()) {
            switch (declaration.kind().group()) {
                case OBJECTS -> compareClass(declaration);
                case COMMANDS -> compareCommand(declaration);
                case EVENTS -> compareEvent(declaration);
                case MIGRATED -> {} // Its objects became rows when that release was activated.
            }
        }
        stored.tables().values().forEach(this::compareTable);
    }

    public static SchemaComparison of(ServiceSchema stored, ServiceSchema code) {
        return new SchemaComparison(stored, code, false);
    }

    /** For code that reads another partition's objects as they are. */
    static SchemaComparison ofPeer(ServiceSchema stored, ServiceSchema code) {
        return new SchemaComparison(stored, code, true);
    }

    /** The sentences that refuse the code, whatever is stored. */
    public List<String> refusals() {
        return isGoingBack ? List.of() : sentences(subject -> true, Severity.UNDECLARED);
    }

    /** As {@link #refusals}, for stored objects alone: a backup has no clients. Timers are left to the data. */
    public List<String> refusalsOfObjects() {
        return isGoingBack ? List.of() : sentences(subject -> subject.place() == Place.OBJECTS, Severity.UNDECLARED);
    }

    /** The sentences that refuse the code if a stored object or a timer still needs what the code has given up. */
    private List<String> retirements() {
        return sentences(subject -> subject.place() != Place.CLIENTS, Severity.RETIRED);
    }

    /** The sentences about all that may be wrong, and that only the data and the clients could tell. */
    public List<String> doubts() {
        return Stream.of(Severity.RETIRED, Severity.CHANGED_CODEC)
                .flatMap(severity -> sentences(subject -> true, severity).stream())
                .toList();
    }

    public boolean hasChangedCodec() {
        return !sentences(subject -> true, Severity.CHANGED_CODEC).isEmpty();
    }

    /** Whether only a {@link StoredDataCheck} can accept the code. */
    public boolean needsDataCheck() {
        return differences.keySet().stream().anyMatch(subject -> subject.place() != Place.CLIENTS);
    }

    boolean readsAll() {
        return readsAllButRetired() && retirements().isEmpty();
    }

    /** Whether the code reads each object that fits it. It would not even look for rows in an earlier form. */
    boolean readsAllButRetired() {
        return sentences(subject -> subject.place() != Place.CLIENTS, Severity.UNDECLARED)
                        .isEmpty()
                && stored.declarations().stream()
                        .noneMatch(was ->
                                was.kind() == Declaration.Kind.STORED && code.find(Group.MIGRATED, was.name()) != null)
                && stored.tables().values().stream().allMatch(was -> {
                    TableSchema now = code.tables().get(was.name());
                    return now == null || now.readsNamesOf(was);
                });
    }

    ServiceSchema stored() {
        return stored;
    }

    ServiceSchema code() {
        return code;
    }

    boolean isGoingBack() {
        return isGoingBack;
    }

    Map<Subject, List<SchemaDifference>> differences() {
        return differences;
    }

    private List<String> sentences(Predicate<Subject> subjects, Severity severity) {
        return differences.entrySet().stream()
                .filter(entry -> subjects.test(entry.getKey()))
                .flatMap(entry -> entry.getValue().stream())
                .filter(difference -> difference.severity() == severity)
                .map(SchemaDifference::sentence)
                .distinct()
                .toList();
    }

    private void compareClass(Declaration was) {
        Subject subject = new Subject(Place.OBJECTS, was.name());
        boolean isOutsideTables = was.kind() == Declaration.Kind.STORED;
        Declaration migrated = isOutsideTables && !isPeer ? code.find(Group.MIGRATED, was.name()) : null;
        Declaration now = code.find(Group.OBJECTS, was.name());
        if (migrated != null) {
            compareForm(subject, was, migrated);
            if (now != null
                    && stored.tables().values().stream()
                            .anyMatch(table -> table.rows().contains(was.name()))) {
                compareForm(subject, was, now);
            }
        } else if (now == null) {
            add(
                    subject,
                    Severity.RETIRED,
                    "The stored class " + quote(was.name()) + " is gone. If it was renamed, mark it" + " @WireName("
                            + quote(was.name()) + "). Otherwise keep declaring it until its objects are deleted.");
        } else {
            if (isOutsideTables && now.kind() == Declaration.Kind.ROW) {
                add(
                        subject,
                        Severity.RETIRED,
                        "The class " + quote(was.name()) + " is now only in tables; declare migrates("
                                + TypeComparison.javaName(now.type())
                                + ".class, ...) to make rows of its other objects.");
            }
            compareForm(subject, was, now);
        }
    }

    private void compareCommand(Declaration was) {
        Subject timers = new Subject(Place.TIMERS, was.name());
        Declaration now = code.find(Group.COMMANDS, was.name());
        String command = "The command " + quote(was.name());
        String cure = "; declare the new form as another command, with another name.";
        if (now == null) {
            add(
                    timers,
                    Severity.RETIRED,
                    command + " is gone. If it was renamed, mark it @WireName(" + quote(was.name())
                            + "). Otherwise keep declaring it until no timer holds it and no client sends it.");
        } else if (now.kind() != was.kind()) {
            add(timers, Severity.UNDECLARED, command + " has changed between Command, Independent and Audit" + cure);
        } else {
            compareForm(timers, was, now);
            WireType before = was.types().get(1);
            WireType after = now.types().get(1);
            compareTypes(
                    new Subject(Place.CLIENTS, was.name()),
                    before,
                    after,
                    command + " returned " + TypeComparison.javaName(before) + ", and now returns "
                            + TypeComparison.javaName(after) + cure);
        }
    }

    /** A subscriber skips the events whose class it lacks, so it would not notice a rename. */
    private void compareEvent(Declaration was) {
        Subject subject = new Subject(Place.CLIENTS, was.name());
        Declaration now = code.find(Group.EVENTS, was.name());
        if (now != null) {
            compareForm(subject, was, now);
            return;
        }
        boolean mayBeRenamed = code.declarations().stream()
                .anyMatch(each ->
                        each.kind() == Declaration.Kind.EVENT && stored.find(Group.EVENTS, each.name()) == null);
        add(
                subject,
                mayBeRenamed ? Severity.UNDECLARED : Severity.RETIRED,
                "The event " + quote(was.name())
                        + " is gone. If it was renamed, mark it @WireName(" + quote(was.name())
                        + "). Otherwise keep declaring it until a release that adds no event.");
    }

    private void compareTable(TableSchema was) {
        Subject subject = new Subject(Place.TABLE, was.name());
        TableSchema now = code.tables().get(was.name());
        String table = "The table " + quote(was.name());
        if (now == null) {
            add(subject, Severity.RETIRED, table + " is gone; keep declaring it until its rows are deleted.");
            return;
        }
        if (!now.readsNamesOf(was)) {
            add(
                    subject,
                    Severity.RETIRED,
                    table + " names its rows in another form; keep it as it was, declare another"
                            + " table for the new form, and move the rows with a command.");
        }
        for (String row : was.rows()) {
            if (!now.rows().contains(row)) {
                add(
                        subject,
                        Severity.RETIRED,
                        table + " no longer has rows of the class " + quote(row)
                                + ". If that was renamed, mark it @WireName(" + quote(row) + ").");
            }
        }
    }

    private void compareForm(Subject subject, Declaration was, Declaration now) {
        int version = stored.types().versionsOf(was.type()).lastKey();
        compareTypes(
                subject,
                was.type(),
                now.type(),
                quote(was.name()) + " is encoded in another way; give its class the method "
                        + TypeComparison.versionMigration(now.type(), version)
                        + ", whose parameter is encoded as before.");
    }

    private void compareTypes(Subject subject, WireType was, WireType now, String ifOtherType) {
        TypeComparison types = new TypeComparison(stored.types(), code.types(), isGoingBack);
        if (!types.compare(was, now)) {
            add(subject, Severity.UNDECLARED, ifOtherType);
        }
        types.differences().forEach(difference -> add(subject, difference.severity(), difference.sentence()));
    }

    private void add(Subject subject, Severity severity, String sentence) {
        differences.computeIfAbsent(subject, unused -> new ArrayList<>()).add(new SchemaDifference(severity, sentence));
    }
}
