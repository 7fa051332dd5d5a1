package dev.rookery.internal.schema;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.Table;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.store.Timer;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One release of a service, which declares the given classes and tables, and runs what a test hands it at one key. */
final class Release extends StateMachine {
    static final String KEY = "k";

    /** The objects and the schema that releases hand on to each other. */
    static final class Partition {
        final ObjectStore store = new ObjectStore();
        ServiceSchema schema = ServiceSchema.EMPTY;

        /** Activates the release unless it has problems, and returns them. */
        List<String> activate(Release release) {
            List<String> problems = release.executor.compatibility().problems(schema, store.reader());
            if (problems.isEmpty()) {
                schema = ServiceSchema.fromBytes(schema.after(release.schema()).toBytes());
                release.partition = this;
            }
            return problems;
        }

        ByteSlice stored(String name) {
            return store.reader().get(KEY, name);
        }
    }

    record Run() implements Command<Void> {}

    final CommandExecutor executor;
    private Partition partition;
    private Runnable handler;

    @SuppressWarnings("unchecked")
    Release(Object... declared) {
        onVoid(Run.class, run -> handler.run());
        for (Object each : declared) {
            if (each instanceof Table<?, ?> table) {
                stores(table);
            } else if (PRObject.class.isAssignableFrom((Class<?>) each)) {
                stores((Class<? extends PRObject>) each);
            } else if (Command.class.isAssignableFrom((Class<?>) each)) {
                on((Class<Command<Object>>) each, command -> null);
            } else {
                emits((Class<?>) each);
            }
        }
        executor = new CommandExecutor(this, new SizeLimits(1 << 20));
    }

    ServiceSchema schema() {
        return executor.serviceSchema();
    }

    <T extends PRObject> T get(Class<T> type) {
        List<T> found = new ArrayList<>();
        run(() -> found.add(read(type, KEY)));
        return found.get(0);
    }

    <T extends PRObject> void change(Class<T> type, Consumer<T> change) {
        run(() -> change.accept(write(type, KEY)));
    }

    void remove() {
        run(() -> delete(KEY));
    }

    <N, R> void putRow(Table<N, R> table, N name, R row) {
        run(() -> rows(table, KEY).put(name, row));
    }

    void schedule(Command<?> command) {
        run(() -> setTimer(KEY, "", Instant.EPOCH, command));
    }

    Outcome fire() {
        return execute(
                Timer.decode(Timer.PREFIX, partition.stored(Timer.PREFIX)).fire(KEY, Timer.PREFIX));
    }

    private void run(Runnable body) {
        handler = body;
        CommandType type = CommandType.of(Run.class);
        type.resultOf(
                new Run(),
                execute(new Envelope(
                        type.name(), Footprint.writes(KEY), type.command().encode(new Run()))));
    }

    private Outcome execute(Envelope command) {
        LocalView view = new LocalView(partition.store);
        Outcome outcome = executor.execute(new Invocation(command, 0, 0, Invocation.NO_CALLER), view);
        view.commit();
        return outcome;
    }
}
