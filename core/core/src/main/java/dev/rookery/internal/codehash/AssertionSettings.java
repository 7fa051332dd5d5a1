package dev.rookery.internal.codehash;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Which of a service's {@code assert} statements are enabled. That is a setting, since an assertion that holds on real
 * objects can fail on a lookahead's guess, and so change what a replica sends. Classes without one do not count.
 */
final class AssertionSettings {
    static final String NAME = "assertions (the JVM's options -ea and -da)";

    private record Switch(ClassLoader loader, String className) {}

    /** The bound on the classes that a {@link CodeHash} reads bounds the set. */
    private final Set<Switch> switches = new HashSet<>();

    /** Adds a class whose assertion status some code asks for. The name has the form of class files. */
    void add(ClassLoader loader, String className) {
        switches.add(new Switch(loader, className));
    }

    /** A hash of the classes whose assertions are enabled, or 0 if none are. Any other hash is also put into the map. */
    long hashOfValues(Map<String, Long> byName) {
        long sum = switches.stream()
                .filter(AssertionSettings::isEnabled)
                .map(Switch::className)
                .distinct()
                .mapToLong(SettingsHash::ofText)
                .sum();
        if (sum != 0) {
            byName.put(NAME, sum);
        }
        return sum;
    }

    /** Loads the class, and does not run its initializer. */
    private static boolean isEnabled(Switch asked) {
        try {
            return Class.forName(asked.className().replace('/', '.'), false, asked.loader())
                    .desiredAssertionStatus();
        } catch (ClassNotFoundException | LinkageError cannotRunEither) {
            return false;
        }
    }
}
