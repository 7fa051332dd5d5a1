package dev.rookery;

import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.StateMachineBase;
import dev.rookery.internal.execution.Transaction;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A replicated service. Its constructor declares the classes that it stores and a handler for each command:
 *
 * <pre>{@code
 * final class Bank extends StateMachine {
 *     Bank() {
 *         stores(Account.class);
 *         on(Transfer.class, this::transfer);
 *     }
 *
 *     boolean transfer(Transfer t) {
 *         Account from = read(Account.class, t.from());
 *         if (from == null || t.cents() <= 0 || from.cents < t.cents()) return false;
 *         write(Account.class, t.from()).cents -= t.cents();
 *         write(Account.class, t.to()).cents += t.cents();
 *         return true;
 *     }
 * }
 * }</pre>
 *
 * <p>Handlers run on many threads at once and on every replica, and a handler may be undone and run again, also
 * {@linkplain Command#runsOnGuesses on guesses}. So handlers must keep all state in {@link PRObject}s, have no other
 * side effects, and take the time and randomness from {@link #now()} and {@link #random()}. A handler that throws an
 * exception changes nothing, and the caller gets a {@link CommandFailedException}.
 *
 * <p>An {@link Error}, such as a stack overflow, may happen at one replica and not at another. So a replica that meets
 * one undoes the command, and waits for the leader to log one decision for all replicas. If the error happened at a
 * majority and no replica can have answered, the command fails everywhere with a {@link CommandFailedException}.
 * Otherwise the command runs again with a larger stack. A replica at which it fails again stops if a peer has finished
 * the command, and else reports it as stuck. In Byzantine mode, an error stops its replica. The manual's page on
 * failures has the details.
 *
 * <p>A key holds an object of its own, any number of named objects, sorted by name, and the rows of {@link Table}s.
 */
public abstract class StateMachine extends StateMachineBase {
    protected StateMachine() {}

    /** Declares a class of objects that the service stores. Only for the constructor. */
    protected final void stores(Class<? extends PRObject> type) {
        CommandExecutor.declarations(this).stores(type);
    }

    /** Declares a table, and the class of its rows. Only for the constructor. */
    protected final void stores(Table<?, ?> table) {
        CommandExecutor.declarations(this).stores(table.format(), table.rowType());
    }

    /**
     * Declares a table, and that stored objects of a class become its rows whenever a snapshot or a backup is loaded.
     * The old class has the wire name and the fields that were stored. It may be the class of the rows, or share its
     * {@link WireName}. Only for the constructor.
     */
    protected final <O extends PRObject, N, R> void migrates(
            Class<O> oldType, Table<N, R> table, RowMigration<O, N, R> migration) {
        stores(table);
        CommandExecutor.declarations(this).migrates(oldType, table.format(), migration);
    }

    /** Declares a command and its handler. Only for the constructor. */
    protected final <C extends Command<R>, R extends @Nullable Object> void on(Class<C> type, Function<C, R> handler) {
        CommandExecutor.declarations(this).handles(type, command -> handler.apply(type.cast(command)));
    }

    /** Declares a command without a result, and its handler. Only for the constructor. */
    protected final <C extends Command<Void>> void onVoid(Class<C> type, Consumer<C> handler) {
        CommandExecutor.declarations(this).handles(type, command -> {
            handler.accept(type.cast(command));
            return null;
        });
    }

    /** Declares an independent command, and its step, which can access the given key only. Only for the constructor. */
    protected final <C extends Independent<P, ?>, P extends @Nullable Object> void onEachKey(
            Class<C> type, BiFunction<C, String, P> step) {
        CommandExecutor.declarations(this).steps(type, (command, key) -> step.apply(type.cast(command), (String) key));
    }

    /** Declares an audit, and its fold, which can read the given keys only. Only for the constructor. */
    protected final <C extends Audit<P, ?>, P extends @Nullable Object> void onEachPartition(
            Class<C> type, BiFunction<C, Keys, P> fold) {
        CommandExecutor.declarations(this).steps(type, (command, keys) -> fold.apply(type.cast(command), (Keys) keys));
    }

    /**
     * Declares a class of events that handlers {@link #emit}, or all that a sealed type permits. Only for the
     * constructor.
     */
    protected final void emits(Class<?> type) {
        CommandExecutor.declarations(this).emits(type);
    }

    /**
     * Declares a command, or all that a sealed type permits, for a service that overrides {@link #executeCommand}. Only
     * for the constructor.
     */
    protected final void accepts(Class<? extends Command<?>> type) {
        CommandExecutor.declarations(this).accepts(type);
    }

    /** Runs one command and returns its result. The default calls the command's handler. */
    @Override
    protected @Nullable Object executeCommand(Command<?> command) {
        return CommandExecutor.declarations(this).dispatch(command);
    }

    /** Maps keys to slots, and so to partitions. The default spreads them by hash. */
    @Override
    public PartitioningOracle oracle() {
        return PartitioningOracle.byHash();
    }

    /** Decides where keys move under dynamic placement. The default is {@link PlacementPolicy.Usage#graphCut}. */
    public PlacementPolicy placementPolicy() {
        return PlacementPolicy.Usage::graphCut;
    }

    /**
     * The version of the service's behavior, which is part of its build. A change to the service's classes, or to
     * the values that it holds, needs none. Raise it for a release that changes behavior in another way, such as
     * through a file that a handler reads; otherwise a replica of that release counts as diverged. Default: 0.
     */
    @Override
    protected int serviceVersion() {
        return 0;
    }

    /** The key's own object, or null. The caller must not change it. */
    protected final <T extends PRObject> @Nullable T read(Class<T> type, String key) {
        return read(type, key, "");
    }

    /** A named object, or null. The caller must not change it. */
    protected final <T extends PRObject> @Nullable T read(Class<T> type, String key, String name) {
        return transaction().read(type, key, name);
    }

    protected final <T extends PRObject> @Nullable T read(Class<T> type, Ref<T> ref) {
        return read(type, ref.key(), ref.name());
    }

    /** The key's own object, to be changed in place. If there is none, it is created. */
    protected final <T extends PRObject> T write(Class<T> type, String key) {
        return write(type, key, "");
    }

    /** A named object, to be changed in place. If there is none, it is created. */
    protected final <T extends PRObject> T write(Class<T> type, String key, String name) {
        return transaction().write(type, key, name);
    }

    protected final <T extends PRObject> T write(Class<T> type, Ref<T> ref) {
        return write(type, ref.key(), ref.name());
    }

    /** As {@link #read}, but throws {@link NoSuchElementException} if there is none. */
    protected final <T extends PRObject> T readExisting(Class<T> type, String key) {
        return readExisting(type, key, "");
    }

    protected final <T extends PRObject> T readExisting(Class<T> type, String key, String name) {
        return transaction().existing(type, key, name, false);
    }

    /** As {@link #write}, but throws {@link NoSuchElementException} if there is none. */
    protected final <T extends PRObject> T writeExisting(Class<T> type, String key) {
        return writeExisting(type, key, "");
    }

    protected final <T extends PRObject> T writeExisting(Class<T> type, String key, String name) {
        return transaction().existing(type, key, name, true);
    }

    /** Stores a new object as the key's own. Replacing an object is cheaper than changing it, as the old one is not decoded. */
    protected final void put(String key, PRObject object) {
        put(key, "", object);
    }

    /** Stores a new object under a name. */
    protected final void put(String key, String name, PRObject object) {
        transaction().put(key, name, object);
    }

    /** Removes the key's own object, if it has one. Its named objects stay. */
    protected final void delete(String key) {
        delete(key, "");
    }

    /** Removes a named object, if there is one. */
    protected final void delete(String key, String name) {
        transaction().delete(key, name);
    }

    /** All named objects of a key. The footprint must cover the whole key. The caller must not change the objects. */
    protected final <T extends PRObject> SortedMap<String, T> scan(Class<T> type, String key) {
        return scan(type, key, "", null, Integer.MAX_VALUE);
    }

    /**
     * The first {@code limit} named objects of a key, from the name {@code from} (inclusive) to the name {@code to}
     * (exclusive), or to the end if {@code to} is null. The footprint must cover the whole key. The caller must not
     * change the objects.
     */
    protected final <T extends PRObject> SortedMap<String, T> scan(
            Class<T> type, String key, String from, @Nullable String to, int limit) {
        return transaction().scan(type, key, from, to, limit);
    }

    /** A key's rows of a table. The result is valid only in this run of the handler. */
    protected final <N, R> Rows<N, R> rows(Table<N, R> table, String key) {
        return transaction().rows(table.format(), table.rowType(), key);
    }

    /**
     * Makes sure that the footprint of a {@link DataDependent} command covers {@code more}. If it does not, the handler
     * is undone here, and runs again with the wider footprint. A command that misses twice runs alone on its
     * partitions, and gets any key there at once, so other commands cannot starve it. It can
     * {@linkplain DataDependent#runsAloneIfContended opt out}.
     */
    protected final void need(Footprint more) {
        transaction().need(more);
    }

    /**
     * Sends an event to the key's {@linkplain Client#subscribe subscribers} if the command succeeds. The command's
     * footprint must write the key.
     */
    protected final void emit(String key, Object event) {
        transaction().eventsAndTimers().emit(key, event);
    }

    /**
     * Schedules a command to run once, at or soon after {@code due}, unless the timer is cancelled or set again first.
     * The timer belongs to the key, which the current command's footprint must write. The scheduled command's result is
     * discarded; a failure is logged.
     */
    protected final void setTimer(String key, String timer, Instant due, Command<?> command) {
        transaction().eventsAndTimers().setTimer(key, timer, due, command);
    }

    /** Removes one of a key's timers, if it has not fired. */
    protected final void cancelTimer(String key, String timer) {
        transaction().eventsAndTimers().cancelTimer(key, timer);
    }

    /**
     * When the command was logged: the same on every replica. The time can go backwards between commands of different
     * partitions.
     */
    protected final Instant now() {
        return transaction().now();
    }

    /**
     * The command's own random numbers: the same on every replica, and predictable, so not for secrets. The numbers and
     * {@link #now} change when {@link #need} runs the handler again, so do not derive keys from them.
     */
    protected final RandomGenerator random() {
        return transaction().random();
    }

    /** The name in the certificate of the client that sent the command. Empty without TLS, and when a timer fires. */
    protected final Optional<String> caller() {
        return transaction().caller();
    }

    private Transaction transaction() {
        return CommandExecutor.transaction(this);
    }
}
