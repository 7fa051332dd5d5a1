package dev.rookery.internal.codehash;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which classes count as a service's code. It goes by their names, since a fat jar has no other boundaries.
 * Names have the form of class files, such as {@code java/util/Map$Entry}.
 */
final class CodeScope {
    private static final String LIBRARY = "dev/rookery/";

    /** The library's packages, with their subpackages, other than the one of its API. */
    private static final List<String> LIBRARY_PACKAGES = List.of("internal/", "scheduling/", "testkit/");

    private static final List<String> BUNDLED_SERVICES = List.of("internal/apps/", "internal/volery/");

    /** Logs and meters change no result, and their objects differ from node to node. */
    private static final List<String> OBSERVERS =
            List.of("org/slf4j/", "ch/qos/logback/", "org/apache/logging/", "io/micrometer/");

    private static final Set<String> JDK_PACKAGES = jdkPackages();

    private final String outermost;
    private final String organization;

    /** @param subject it counts in any package, and so do the classes of its source file's outermost class */
    CodeScope(Class<?> subject) {
        this.outermost = outermost(internalName(subject));
        this.organization = organization(internalName(subject));
    }

    static String internalName(Class<?> type) {
        return type.getName().replace('.', '/');
    }

    boolean covers(Class<?> type) {
        return !type.isArray() && !type.isPrimitive() && covers(internalName(type));
    }

    boolean covers(String name) {
        if (name.startsWith("java/") || isIn(name, 0, OBSERVERS)) {
            return false;
        } else if (name.startsWith(LIBRARY)) {
            int from = LIBRARY.length();
            boolean isLibrary = name.indexOf('/', from) < 0
                    || (isIn(name, from, LIBRARY_PACKAGES) && !isIn(name, from, BUNDLED_SERVICES));
            return !isLibrary || outermost(name).equals(outermost);
        }
        return !JDK_PACKAGES.contains(
                name.substring(0, Math.max(0, name.lastIndexOf('/'))).replace('/', '.'));
    }

    /** Whether the class is the application's own, and not a library's: its package begins like the subject's. */
    boolean isOwn(Class<?> type) {
        return isOwn(internalName(type));
    }

    boolean isOwn(String name) {
        return organization(name).equals(organization);
    }

    private static String organization(String className) {
        String name = className.substring(0, Math.max(0, className.lastIndexOf('/')));
        int end = name.indexOf('/', name.indexOf('/') + 1);
        return end < 0 ? name : name.substring(0, end);
    }

    private static boolean isIn(String name, int from, List<String> packages) {
        for (String prefix : packages) {
            if (name.startsWith(prefix, from)) {
                return true;
            }
        }
        return false;
    }

    private static String outermost(String name) {
        int nested = name.indexOf('$');
        return nested < 0 ? name : name.substring(0, nested);
    }

    private static Set<String> jdkPackages() {
        Set<String> packages = new HashSet<>();
        for (Module module : ModuleLayer.boot().modules()) {
            if (isOfJdk(module.getClassLoader()) || module.getName().startsWith("jdk.")) {
                packages.addAll(module.getPackages());
            }
        }
        return Set.copyOf(packages);
    }

    private static boolean isOfJdk(@Nullable ClassLoader loader) {
        return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    }
}
