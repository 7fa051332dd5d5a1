package dev.rookery.internal.execution;

import static java.util.Objects.requireNonNull;

import dev.rookery.BrokenRuleException;
import dev.rookery.PRObject;
import dev.rookery.Rows;
import dev.rookery.StoreFullException;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.table.NameFormat;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One run of one handler. It restricts the handler to its footprint and to the declared classes. */
public final class Transaction {
    static final Outcome NEEDS_THE_LOG = Outcome.refused("The command asks for the time, which only the log has.");

    private final CommandExecutor executor;
    private final TypeRegistry declarations;
    private final Invocation invocation;
    private final AllowedAccess allowed;
    private final Predicate<Footprint> grantable;
    private final TransactionView view;
    private final @Nullable LookaheadControl lookahead;
    private final WorkingSet workingSet;
    private final Predicate<String> reachable;
    private @Nullable Random random;
    private @Nullable EventsAndTimers eventsAndTimers;

    private boolean lackedTime;

    private @Nullable Footprint needed;
    /** The exception that has doomed this transaction. It is kept so that a handler cannot continue by catching it. */
    private @Nullable RuntimeException fatal;

    /** The same for an error within the library, such as a miss in the disk store's cache. */
    private @Nullable Error fatalError;

    Transaction(
            CommandExecutor executor,
            Invocation invocation,
            TransactionView view,
            Predicate<String> reachable,
            Predicate<Footprint> grantable) {
        this.executor = executor;
        this.declarations = executor.declared();
        this.invocation = invocation;
        this.allowed = new AllowedAccess(invocation.envelope().footprint());
        this.grantable = grantable;
        this.view = view;
        this.lookahead = view.lookahead();
        this.reachable = reachable;
        this.workingSet = new WorkingSet(this, executor, view);
    }

    public <T extends PRObject> @Nullable T read(Class<T> type, String key, String name) {
        return readAt(type, key, checkedObjectName(name));
    }

    public <T extends PRObject> T write(Class<T> type, String key, String name) {
        requireAllowedOutsideTables(type);
        return writeAt(type, key, checkedObjectName(name));
    }

    /** As {@link #read} or {@link #write}. A missing object breaks no rule, so the handler may catch the exception. */
    public <T extends PRObject> T existing(Class<T> type, String key, String name, boolean write) {
        return existingAt(type, key, checkedObjectName(name), write);
    }

    public void put(String key, String name, PRObject object) {
        requireAllowedOutsideTables(requireNonNull(object, "object").getClass());
        putAt(key, checkedObjectName(name), object);
    }

    public void delete(String key, String name) {
        putAt(key, checkedObjectName(name), null);
    }

    public <N, R> Rows<N, R> rows(NameFormat<N> format, Class<R> rowType, String key) {
        guarded(() -> {
            declarations.tables().requireDeclared(format, rowType);
            return null;
        });
        return new TableRows<>(this, format, rowType, requireNonNull(key, "key"));
    }

    /** This and the other methods that end in "At" take any name, also a row's. */
    <T> @Nullable T readAt(Class<T> type, String key, String name) {
        return access(key, name, false, () -> objectOf(type, workingSet.get(key, name)));
    }

    <T> T writeAt(Class<T> type, String key, String name) {
        return requireNonNull(access(key, name, true, () -> {
            T found = openToChange(type, key, name);
            if (found != null) {
                return found;
            }
            PRObject created = declarations.stored(type).factory().get();
            workingSet.put(key, name, created);
            return type.cast(created);
        }));
    }

    <T> T existingAt(Class<T> type, String key, String name, boolean write) {
        // A missing object is reported as such, also where the footprint would not allow the write.
        boolean changes = write && allowed.allows(requireNonNull(key, "key"), name, true);
        T found = changes ? reach(key, () -> openToChange(type, key, name)) : readAt(type, key, name);
        if (found == null) {
            throw new NoSuchElementException(
                    "There is no " + type.getSimpleName() + " at " + describe(key, name) + ".");
        }
        return write && !changes ? writeAt(type, key, name) : found;
    }

    /** Stores an object, or with null removes one. */
    void putAt(String key, String name, @Nullable Object object) {
        access(key, name, true, () -> {
            workingSet.put(key, name, object);
            return null;
        });
    }

    public <T extends PRObject> SortedMap<String, T> scan(
            Class<T> type, String key, String from, @Nullable String to, int limit) {
        requireNonNull(from, "A scan from the first name starts at \"\", not at null.");
        if (limit < 0) {
            throw new IllegalArgumentException("A scan's limit cannot be negative, but is " + limit + ".");
        }
        String end = to == null || to.startsWith(Timer.PREFIX) ? Timer.PREFIX : to;
        SortedMap<String, T> found = new TreeMap<>();
        scanCopies(key, new NameRange(from, end, limit, false))
                .forEach(copy -> found.put(copy.name, valueOf(type, copy)));
        return found;
    }

    /** The objects in a range that has no timer, in the range's direction. They are decoded by {@link #valueOf}. */
    List<WorkingSet.Copy> scanCopies(String key, NameRange range) {
        return requireNonNull(
                access(key, null, false, () -> range.isEmpty() ? List.of() : workingSet.scan(key, range)));
    }

    /** The first object that this transaction has stored in a range that it has scanned, or null. */
    WorkingSet.@Nullable Copy firstStoredCopy(String key, NameRange range) {
        return range.isEmpty() ? null : workingSet.firstStored(key, range);
    }

    <T> T valueOf(Class<T> type, WorkingSet.Copy copy) {
        return requireNonNull(guarded(() -> objectOf(type, copy)));
    }

    /** For what a handler could keep, or pass to another thread. */
    void requireRunning() {
        if (!executor.isRunning(this)) {
            throw new IllegalStateException(
                    "A table's rows can be reached only from the handler that asked for them, on its own thread.");
        }
    }

    /** As {@link ObjectReader#keys}, for an audit. */
    List<String> keys(ObjectReader store, String first, int limit, Predicate<String> filter) {
        return requireNonNull(guarded(() -> {
            try {
                return store.keys(first, limit, filter);
            } catch (UncheckedIOException e) {
                throw LocalView.storageFault(e);
            }
        }));
    }

    public void need(Footprint more) {
        guarded(() -> {
            CommandType type = declarations.command(invocation.envelope().type());
            if (type != null && !type.isDataDependent()) {
                throw new IllegalStateException(type.name() + " calls need(...), so it must implement DataDependent.");
            }
            if (allowed.allowsAll(more)) {
                return null;
            }
            executor.requirePlaceable(more);
            if (grantable.test(more)) {
                requireWithinLimit(allowed.grant(more));
                return null;
            }
            requireWithinLimit(invocation.envelope().widen(more).bodyLength());
            executor.requirePlaceable(invocation.envelope().footprint());
            needed = more;
            throw new KeysMissed();
        });
    }

    /** The limit on a command's size also ends a handler that names new keys without end. */
    private void requireWithinLimit(long commandBytes) {
        int limit = executor.limits().maxCommandBytes();
        if (commandBytes > limit) {
            throw new IllegalArgumentException(commandType() + " needs too many keys: with them it takes at least "
                    + commandBytes + " bytes, over the limit of " + limit
                    + "; split it, or raise the cluster's limit on the size of commands.");
        }
    }

    /** Made at the first use, since most commands have neither. */
    public EventsAndTimers eventsAndTimers() {
        if (eventsAndTimers == null) {
            eventsAndTimers = new EventsAndTimers(this, executor, allowed, view);
        }
        return eventsAndTimers;
    }

    public Instant now() {
        countCall();
        if (invocation.skipsLog()) {
            lackedTime = true;
            fatal = new IllegalStateException("The command will run again, through the log.");
            throw fatal;
        }
        return Instant.ofEpochMilli(invocation.nowMillis());
    }

    public Optional<String> caller() {
        countCall();
        return invocation.caller().equals(Invocation.NO_CALLER) ? Optional.empty() : Optional.of(invocation.caller());
    }

    public RandomGenerator random() {
        countCall();
        if (random == null) {
            random = HandlerRandom.of(invocation.seed(), lookahead);
        }
        return random;
    }

    /** Throws if the run is a lookahead that has gone on for too long, and from then on at every call. */
    void countCall() {
        if (lookahead != null) {
            lookahead.countCall();
        }
    }

    void throwIfFailed() {
        if (fatalError != null) {
            throw fatalError;
        }
        if (fatal != null) {
            throw fatal;
        }
    }

    /**
     * Ends a transaction whose handler has returned, and returns the encoded result. The transaction can still fail
     * here.
     */
    ByteSlice finish(TypeCodec resultCodec, @Nullable Object result) {
        return requireNonNull(guarded(() -> {
            if (lookahead != null) {
                lookahead.handlerReturned();
            }
            ByteSlice encoded = executor.withinLimit(resultCodec.encode(result), "The result");
            workingSet.save();
            view.finish();
            return encoded;
        }));
    }

    String commandType() {
        return invocation.envelope().type();
    }

    boolean allowsWrite(String key, String name) {
        return allowed.allows(key, name, true) && reachable.test(key);
    }

    /** Rethrows a handler's error, unless the transaction had failed before: the handler may have wrapped that failure. */
    Outcome abortIfFailed(Error thrown) {
        if (fatal == null) {
            throw fatalError == null ? thrown : fatalError;
        }
        return abort(fatal);
    }

    /** Undoes the transaction, which ended with this exception. */
    Outcome abort(Exception thrown) {
        if (fatalError != null) {
            throw fatalError;
        }
        view.undo();
        if (lackedTime) {
            return NEEDS_THE_LOG;
        }
        if (needed != null) {
            return Outcome.needs(needed);
        }
        Exception cause = fatal == null ? thrown : fatal;
        Failure failure = Failure.of(
                fatal == null || fatal instanceof StoreFullException ? cause.getClass() : BrokenRuleException.class,
                cause,
                UserStackFrame.sourceLocationOf(cause));
        CommandType type = declarations.command(commandType());
        return Outcome.failed(type == null ? failure : type.failureToSend(failure, cause));
    }

    <T> @Nullable T access(String key, @Nullable String name, boolean write, Supplier<@Nullable T> action) {
        if (!allowed.allows(requireNonNull(key, "key"), name, write)) {
            return guarded(() -> {
                throw footprintViolation(name == null ? " scanned " : write ? " wrote " : " read ", key, name);
            });
        }
        return reach(key, action);
    }

    private <T> @Nullable T reach(String key, Supplier<@Nullable T> action) {
        if (!reachable.test(key)) {
            return guarded(() -> {
                throw new IllegalStateException(invocation.envelope().type() + " read " + describe(key, null)
                        + ", which another partition holds; an audit can read only the keys that it is given.");
            });
        }
        return guarded(action);
    }

    <T> @Nullable T guarded(Supplier<@Nullable T> action) {
        throwIfFailed();
        countCall();
        try {
            return action.get();
        } catch (RuntimeException e) {
            fatal = e;
            throw e;
        } catch (Error e) {
            fatalError = e;
            throw e;
        }
    }

    IllegalStateException footprintViolation(String verb, String key, @Nullable String name) {
        return new IllegalStateException(invocation.envelope().type() + verb + describe(key, name)
                + ", which its footprint does not allow; declare it in footprint().");
    }

    private static String checkedObjectName(String name) {
        if (requireNonNull(name, "name").startsWith(Timer.PREFIX)) {
            throw new IllegalArgumentException("An object's name cannot start with U+FFFF.");
        }
        return name;
    }

    private void requireAllowedOutsideTables(Class<?> type) {
        if (declarations.tables().isOnlyForRows(type)) {
            guarded(() -> {
                throw TypeRegistry.undeclared(type);
            });
        }
    }

    private <T> @Nullable T openToChange(Class<T> type, String key, String name) {
        WorkingSet.Copy copy = workingSet.get(key, name);
        T found = objectOf(type, copy);
        if (found instanceof Record) {
            throw TypeRegistry.recordCannotChange(found.getClass());
        }
        if (found != null) {
            workingSet.beginChange(copy);
        }
        return found;
    }

    private <T> @Nullable T objectOf(Class<T> type, WorkingSet.Copy copy) {
        if (copy.type == null) {
            return null;
        }
        Object object = workingSet.objectOf(copy, copy.type);
        if (!type.isInstance(object)) {
            throw new IllegalStateException("The object at " + describe(copy.key, copy.name) + " has the class "
                    + object.getClass().getSimpleName() + ", not " + type.getSimpleName() + ".");
        }
        return type.cast(object);
    }

    public static String describe(String key, @Nullable String name) {
        return "the key " + MessageText.quote(key)
                + (name == null || name.isEmpty() ? "" : " under " + RowNames.describe(name));
    }
}
