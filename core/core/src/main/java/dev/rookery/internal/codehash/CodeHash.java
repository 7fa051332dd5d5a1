package dev.rookery.internal.codehash;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Hashes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Hashes the class files that an object's code can reach. That hash follows from their names and bytes alone, so not
 * from how they are packed, nor from what an agent weaves into them as they are loaded.
 *
 * <p>A change that the hash misses, such as one behind {@code Class.forName}, needs another {@code serviceVersion()}.
 */
public final class CodeHash {
    /** Reading this many classes takes a few seconds. */
    static final int MAX_CLASSES = 10_000;

    private static final int MAX_CACHED_PER_CLASS = 64;

    /** For each subject's class, the hashes by the set of classes that the search started from. */
    private static final ClassValue<Map<Set<Class<?>>, Found>> HASHES = new ClassValue<>() {
        @Override
        protected Map<Set<Class<?>>, Found> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private static final long LIBRARY_VERSION = readLibraryVersion();

    /** The hash of the class files that a search has read, and the settings that they depend on. */
    record Found(long hash, NamedSettings settings, AssertionSettings assertions) {}

    /** A service's {@linkplain BuildId build}, and the settings that went into it. */
    public record Build(long id, SettingDigests settings) {}

    private record Reference(ClassLoader loader, String name) {}

    private final CodeScope scope;
    private final Set<String> seen = new HashSet<>();
    private final Queue<Reference> unread = new ArrayDeque<>();
    private final NamedSettings settings = new NamedSettings();
    private final AssertionSettings assertions = new AssertionSettings();

    private CodeHash(CodeScope scope) {
        this.scope = scope;
    }

    /**
     * The {@linkplain BuildId build} of a service. The library's version counts as code.
     *
     * @param version a hash of whatever else counts as code
     * @param declared the classes and the handlers that the service has declared, and its oracle, in a fixed order
     */
    public static Build buildOf(Object service, long version, List<?> declared) {
        List<Object> roots = new ArrayList<>(declared);
        roots.add(service);
        CodeScope scope = new CodeScope(service.getClass());
        Found code = cached(service.getClass(), scope, new ReachableClassFinder(scope, roots).classes());
        SortedMap<String, Long> byName = new TreeMap<>();
        long settings = settingsOf(scope, roots, code, byName);
        return new Build(
                BuildId.of(Hashes.of(Hashes.of(version, LIBRARY_VERSION), code.hash()), settings),
                SettingDigests.of(byName));
    }

    /** The hash of a function's code and settings. */
    public static long ofFunction(Object function) {
        CodeScope scope = new CodeScope(ReachableClassFinder.definer(function.getClass()));
        List<Object> roots = List.of(function);
        Found code = cached(function.getClass(), scope, new ReachableClassFinder(scope, roots).classes());
        return Hashes.of(code.hash(), settingsOf(scope, roots, code, new TreeMap<>()));
    }

    /** Searches breadth first and in a fixed order, so that every replica stops at the same class. */
    static Found search(CodeScope scope, Set<Class<?>> roots, int maxClasses) {
        CodeHash search = new CodeHash(scope);
        List<Class<?>> sorted = new ArrayList<>(roots);
        sorted.sort(Comparator.comparing(Class::getName));
        for (Class<?> root : sorted) {
            search.add(root.getClassLoader(), CodeScope.internalName(root));
        }
        long sum = 0;
        for (int count = 0; count < maxClasses && !search.unread.isEmpty(); count++) {
            sum += search.read(search.unread.remove());
        }
        if (!search.unread.isEmpty()) {
            LoggerFactory.getLogger(CodeHash.class)
                    .warn(
                            "The service's code reaches over {} classes, and its build covers only the nearest. Raise"
                                    + " serviceVersion() with each upgrade of a library that its handlers use.",
                            maxClasses);
        }
        return new Found(sum, search.settings, search.assertions);
    }

    private static long settingsOf(CodeScope scope, List<Object> roots, Found code, Map<String, Long> byName) {
        return Hashes.of(SettingsHash.of(scope, roots, byName), code.settings().hashOfValues(byName))
                + code.assertions().hashOfValues(byName);
    }

    private static Found cached(Class<?> subject, CodeScope scope, Set<Class<?>> roots) {
        Map<Set<Class<?>>, Found> known = HASHES.get(subject);
        Found found = known.get(roots);
        if (found == null) {
            found = search(scope, roots, MAX_CLASSES);
            if (known.size() < MAX_CACHED_PER_CLASS) {
                known.put(roots, found);
            }
        }
        return found;
    }

    private void add(@Nullable ClassLoader loader, String name) {
        if (loader != null && seen.add(name) && scope.covers(name)) {
            unread.add(new Reference(loader, name));
        }
    }

    /** A class without a file, such as a proxy or a library's optional dependency, adds nothing to the hash. */
    private long read(Reference reference) {
        ClassLoader loader = reference.loader();
        byte[] bytes;
        try (InputStream in = loader.getResourceAsStream(reference.name() + ".class")) {
            if (in == null) {
                return 0;
            }
            bytes = in.readAllBytes();
            ClassReferences references = ClassReferences.in(bytes, scope.isOwn(reference.name()) ? settings : null);
            for (String name : references.names()) {
                add(loader, name);
            }
            references.assertionSwitches().forEach(name -> assertions.add(loader, name));
            if (references.names().contains("java/util/ServiceLoader")) {
                for (String name : references.literals()) {
                    providers(loader, name).forEach(provider -> add(loader, provider));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("The class " + reference.name() + " cannot be read: " + e, e);
        }
        return Hashes.of(reference.name().hashCode(), ByteSlice.of(bytes));
    }

    /** The classes that {@link java.util.ServiceLoader} would find on the class path, sorted. */
    private static List<String> providers(ClassLoader loader, String service) throws IOException {
        List<String> names = new ArrayList<>();
        for (var file : Collections.list(loader.getResources("META-INF/services/" + service.replace('/', '.')))) {
            try (InputStream in = file.openStream()) {
                new String(in.readAllBytes(), UTF_8)
                        .lines()
                        .map(line -> line.replaceFirst("#.*", "").strip().replace('.', '/'))
                        .filter(name -> !name.isEmpty())
                        .forEach(names::add);
            }
        }
        Collections.sort(names);
        return names;
    }

    /** A jar's manifest would not do, since a fat jar has the application's. */
    private static long readLibraryVersion() {
        try (InputStream in = CodeHash.class.getResourceAsStream("version.txt")) {
            return in == null ? 0 : new String(in.readAllBytes(), UTF_8).strip().hashCode();
        } catch (IOException e) {
            throw new UncheckedIOException("The library's version cannot be read: " + e, e);
        }
    }
}
