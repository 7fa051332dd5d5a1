package dev.rookery.scheduling;

import dev.rookery.internal.scheduling.early.ClassConflicts;
import dev.rookery.internal.scheduling.early.ClassMapping;
import dev.rookery.internal.scheduling.early.ClassMapping.ClassAssignment;
import dev.rookery.internal.scheduling.early.EarlyScheduling;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Your own classes of tasks, for {@link Schedulers.Builder#startEarly}: which there are, which conflict, and if you
 * like, which workers run each. Map every class to workers, or none and have the mapping computed. Not thread-safe;
 * changes do not reach a scheduler that has started.
 *
 * <pre>{@code
 * RequestClasses.of(List.of(READ, WRITE)).conflict(READ, WRITE).conflict(WRITE, WRITE)
 * }</pre>
 *
 * @param <C> what names a class, such as an enum or a string
 */
public final class RequestClasses<C> {
    private static final ClassAssignment UNMAPPED = new ClassAssignment(true, new BitSet());

    private final List<C> classes;
    private final Map<C, Integer> ids = new HashMap<>();
    private final ClassConflicts conflicts;
    private final List<ClassAssignment> assignments;
    private boolean mapped;

    private RequestClasses(List<C> classes) {
        if (classes.isEmpty()) {
            throw new IllegalArgumentException("list at least one request class");
        }
        for (C name : classes) {
            if (ids.putIfAbsent(name, ids.size()) != null) {
                throw new IllegalArgumentException("request class " + name + " is listed twice");
            }
        }
        this.classes = classes;
        this.conflicts =
                new ClassConflicts(classes.stream().map(String::valueOf).toList());
        this.assignments = new ArrayList<>(Collections.nCopies(classes.size(), UNMAPPED));
    }

    /** These classes, without conflicts so far. */
    public static <C> RequestClasses<C> of(List<? extends C> classes) {
        return new RequestClasses<>(List.copyOf(classes));
    }

    /** Declares that the order of a task of one class and a task of the other can matter. They may be the same. */
    public RequestClasses<C> conflict(C one, C other) {
        conflicts.add(idOf(one), idOf(other));
        return this;
    }

    /** Maps the class to these workers, numbered from 0. All of them synchronize on each task while one runs it. */
    public RequestClasses<C> sequential(C name, int... workers) {
        return map(name, true, workers);
    }

    /** Maps the class to these workers, numbered from 0. They take its tasks in turn, and run them in parallel. */
    public RequestClasses<C> concurrent(C name, int... workers) {
        return map(name, false, workers);
    }

    EarlyScheduling.Classifier classifier(int workers, Function<? super Task, ? extends C> classOf) {
        ClassMapping mapping =
                mapped ? new ClassMapping(conflicts, assignments, workers) : ClassMapping.computed(conflicts, workers);
        return task -> mapping.workersFor(idOf(classOf.apply(task)));
    }

    private RequestClasses<C> map(C name, boolean sequential, int[] workers) {
        BitSet set = new BitSet();
        for (int worker : workers) {
            if (worker < 0 || worker >= SchedulerKind.MAX_WORKERS) {
                throw new IllegalArgumentException(
                        "there is no worker " + worker + " for class " + name + "; workers are numbered from 0");
            }
            set.set(worker);
        }
        assignments.set(idOf(name), new ClassAssignment(sequential, set));
        mapped = true;
        return this;
    }

    private int idOf(C name) {
        Integer id = ids.get(name);
        if (id == null) {
            throw new IllegalArgumentException("unknown request class " + name + "; the classes are " + classes);
        }
        return id;
    }
}
