package dev.rookery;

import static java.util.Objects.requireNonNull;

import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.Optional;
import java.util.SortedMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A handler's access to state, for code outside the service's class. Each method is that of {@link StateMachine}, and acts
 * for the command that the calling thread is running. So one context serves all commands, and a field may hold it. Outside a
 * handler, the methods throw an {@link IllegalStateException}.
 */
public final class CommandContext {
    private final StateMachine service;

    private CommandContext(StateMachine service) {
        this.service = service;
    }

    /** The context of that instance's commands. The service's constructor may call this. */
    public static CommandContext of(StateMachine service) {
        return new CommandContext(requireNonNull(service, "service"));
    }

    public <T extends PRObject> @Nullable T read(Class<T> type, String key) {
        return service.read(type, key);
    }

    public <T extends PRObject> @Nullable T read(Class<T> type, String key, String name) {
        return service.read(type, key, name);
    }

    public <T extends PRObject> @Nullable T read(Class<T> type, Ref<T> ref) {
        return service.read(type, ref);
    }

    public <T extends PRObject> T write(Class<T> type, String key) {
        return service.write(type, key);
    }

    public <T extends PRObject> T write(Class<T> type, String key, String name) {
        return service.write(type, key, name);
    }

    public <T extends PRObject> T write(Class<T> type, Ref<T> ref) {
        return service.write(type, ref);
    }

    public <T extends PRObject> T readExisting(Class<T> type, String key) {
        return service.readExisting(type, key);
    }

    public <T extends PRObject> T readExisting(Class<T> type, String key, String name) {
        return service.readExisting(type, key, name);
    }

    public <T extends PRObject> T writeExisting(Class<T> type, String key) {
        return service.writeExisting(type, key);
    }

    public <T extends PRObject> T writeExisting(Class<T> type, String key, String name) {
        return service.writeExisting(type, key, name);
    }

    public void put(String key, PRObject object) {
        service.put(key, object);
    }

    public void put(String key, String name, PRObject object) {
        service.put(key, name, object);
    }

    public void delete(String key) {
        service.delete(key);
    }

    public void delete(String key, String name) {
        service.delete(key, name);
    }

    public <T extends PRObject> SortedMap<String, T> scan(Class<T> type, String key) {
        return service.scan(type, key);
    }

    public <T extends PRObject> SortedMap<String, T> scan(
            Class<T> type, String key, String from, @Nullable String to, int limit) {
        return service.scan(type, key, from, to, limit);
    }

    public <N, R> Rows<N, R> rows(Table<N, R> table, String key) {
        return service.rows(table, key);
    }

    public void need(Footprint more) {
        service.need(more);
    }

    public void emit(String key, Object event) {
        service.emit(key, event);
    }

    public void setTimer(String key, String timer, Instant due, Command<?> command) {
        service.setTimer(key, timer, due, command);
    }

    public void cancelTimer(String key, String timer) {
        service.cancelTimer(key, timer);
    }

    public Instant now() {
        return service.now();
    }

    public RandomGenerator random() {
        return service.random();
    }

    public Optional<String> caller() {
        return service.caller();
    }
}
