package dev.rookery.internal.state;

import static java.util.Objects.requireNonNull;

import dev.rookery.PRObject;
import dev.rookery.internal.wire.Text;
import java.time.Instant;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One run of one handler. It holds the handler to its footprint and to the declared classes. */
public final class Transaction {
    private final Declarations declarations;
    private final Invocation invocation;
    private final View view;
    private @Nullable Random random;
    /** Kept, so that a handler cannot go on by catching it. */
    private @Nullable RuntimeException fatal;

    Transaction(Declarations declarations, Invocation invocation, View view) {
        this.declarations = declarations;
        this.invocation = invocation;
        this.view = view;
    }

    public <T extends PRObject> @Nullable T read(Class<T> type, String key, String name) {
        return access(key, requireNonNull(name, "name"), false, () -> {
            PRObject object = view.get(key, name);
            return object == null ? null : cast(type, object, key, name);
        });
    }

    public <T extends PRObject> T write(Class<T> type, String key, String name) {
        return requireNonNull(access(key, requireNonNull(name, "name"), true, () -> {
            PRObject object = view.get(key, name);
            if (object == null) {
                T created = type.cast(declarations.stored(type).factory().get());
                view.set(key, name, placed(created));
                return created;
            }
            T found = cast(type, object, key, name);
            view.beforeChange(key, name, found);
            return found;
        }));
    }

    public void put(String key, String name, PRObject object) {
        requireNonNull(object, "object");
        access(key, requireNonNull(name, "name"), true, () -> {
            view.set(key, name, placed(object));
            return null;
        });
    }

    public void delete(String key, String name) {
        access(key, requireNonNull(name, "name"), true, () -> {
            view.set(key, name, null);
            return null;
        });
    }

    public <T extends PRObject> SortedMap<String, T> scan(
            Class<T> type, String key, String from, @Nullable String to, int limit) {
        requireNonNull(from, "from");
        if (limit < 0) {
            throw new IllegalArgumentException("A scan's limit cannot be negative, but is " + limit + ".");
        }
        return requireNonNull(access(key, null, false, () -> {
            SortedMap<String, T> found = new TreeMap<>();
            if (to == null || from.compareTo(to) < 0) {
                view.scan(key, from, to, limit)
                        .forEach((name, object) -> found.put(name, cast(type, object, key, name)));
            }
            return found;
        }));
    }

    public Instant now() {
        return Instant.ofEpochMilli(invocation.nowMillis());
    }

    public RandomGenerator random() {
        if (random == null) {
            // Random's algorithm is fixed by its specification, so replicas on different JVMs agree. Its first draws
            // follow the seed closely, hence the stirring.
            long seed = invocation.seed() * 0x9E3779B97F4A7C15L;
            random = new Random(((seed ^ (seed >>> 32)) * 0x9E3779B97F4A7C15L) >>> 16);
        }
        return random;
    }

    void checkAlive() {
        if (fatal != null) {
            throw fatal;
        }
    }

    Exception causeOr(Exception thrown) {
        return fatal == null ? thrown : fatal;
    }

    private <T> @Nullable T access(String key, @Nullable String name, boolean write, Supplier<@Nullable T> action) {
        requireNonNull(key, "key");
        checkAlive();
        try {
            if (!invocation.envelope().footprint().allows(key, name, write)) {
                String verb = name == null ? " scanned " : write ? " wrote " : " read ";
                throw new IllegalStateException(invocation.envelope().type() + verb + describe(key, name)
                        + ", which its footprint does not allow; declare it in footprint().");
            }
            return action.get();
        } catch (RuntimeException e) {
            fatal = e;
            throw e;
        }
    }

    private PRObject placed(PRObject object) {
        declarations.stored(object.getClass());
        Resident resident = object;
        if (resident.placed) {
            throw new IllegalStateException("This " + object.getClass().getSimpleName()
                    + " has been stored before; put a new object, or change it through write(...).");
        }
        resident.placed = true;
        return object;
    }

    private static <T> T cast(Class<T> type, PRObject object, String key, String name) {
        if (!type.isInstance(object)) {
            throw new IllegalStateException("The object at " + describe(key, name) + " has the class "
                    + object.getClass().getSimpleName() + ", not " + type.getSimpleName() + ".");
        }
        return type.cast(object);
    }

    private static String describe(String key, @Nullable String name) {
        return "the key " + Text.quote(key)
                + (name == null || name.isEmpty() ? "" : " under the name " + Text.quote(name));
    }
}
