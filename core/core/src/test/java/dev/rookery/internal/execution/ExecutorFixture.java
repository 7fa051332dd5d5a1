package dev.rookery.internal.execution;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;

/** A service whose one handler runs whatever a test hands it, on a store of its own. */
public final class ExecutorFixture extends StateMachine {
    static class Log extends PRObject {
        final List<Integer> lines = new ArrayList<>();
    }

    /** Its undo is to drop what was appended. */
    static final class AppendOnlyLog extends Log {
        transient int undone;

        @Override
        protected Runnable prepareUndo() {
            int size = lines.size();
            return () -> {
                lines.subList(size, lines.size()).clear();
                undone++;
            };
        }
    }

    record Run() implements Command<Void> {}

    public final ObjectStore store = new ObjectStore();
    private final CommandExecutor executor;

    @SuppressWarnings("ThreadLocalUsage") // One for each instance, like the transaction that it goes with.
    private final ThreadLocal<Runnable> handler = new ThreadLocal<>();

    public ExecutorFixture() {
        stores(Log.class);
        stores(AppendOnlyLog.class);
        onVoid(Run.class, run -> handler.get().run());
        executor = new CommandExecutor(this, new SizeLimits(1 << 20));
    }

    /** Throws what a client would get. */
    void run(Footprint footprint, Runnable body) {
        run(footprint, store.latestSnapshot(), body);
    }

    public void run(Footprint footprint, CopyOnWriteSnapshot capture, Runnable body) {
        CommandType type = CommandType.of(Run.class);
        Envelope envelope = new Envelope(type.name(), footprint, type.command().encode(new Run()));
        handler.set(body);
        LocalView view = new LocalView(store, store.reader(), capture);
        Outcome outcome = executor.execute(new Invocation(envelope, 0, 0, Invocation.NO_CALLER), view);
        view.commit();
        type.resultOf(new Run(), outcome);
    }

    Log reading(String key, String name) {
        return read(Log.class, key, name);
    }

    Log writing(String key, String name) {
        return write(Log.class, key, name);
    }

    Log changing(String key) {
        return writeExisting(Log.class, key);
    }

    void setting(String key, Instant due) {
        setTimer(key, "", due, new Run());
    }

    void putting(String key, String name, PRObject object) {
        put(key, name, object);
    }

    void deleting(String key, String name) {
        delete(key, name);
    }

    SortedMap<String, Log> scanning(String key, NameRange range) {
        Transaction transaction = CommandExecutor.transaction(this);
        NavigableMap<String, Log> found = new TreeMap<>();
        transaction.scanCopies(key, range).forEach(copy -> found.put(copy.name, transaction.valueOf(Log.class, copy)));
        return found;
    }

    SortedMap<String, Log> scanning(String key, String from, String to, int limit) {
        return scan(Log.class, key, from, to, limit);
    }

    /** Creates, changes, replaces and removes a few of a key's objects, often the same one twice. */
    public void scramble(String key, Random random) {
        for (int steps = 1 + random.nextInt(6); steps > 0; steps--) {
            String name = List.of("", "x", "y").get(random.nextInt(3));
            switch (random.nextInt(5)) {
                case 0 -> delete(key, name);
                case 1 -> put(key, name, random.nextBoolean() ? new Log() : new AppendOnlyLog());
                default -> writing(key, name).lines.add(random.nextInt(1000));
            }
        }
    }

    public SortedMap<String, String> contents() {
        SortedMap<String, String> contents = new TreeMap<>();
        store.reader().forEach((key, name, encoded) -> contents.put(key + "/" + name, describe(encoded)));
        return contents;
    }

    public String describe(ByteSlice encoded) {
        PRObject object =
                (PRObject) executor.objects().decode(executor.declared().typeOf(encoded), encoded, null);
        return object.getClass().getSimpleName() + ((Log) object).lines;
    }
}
