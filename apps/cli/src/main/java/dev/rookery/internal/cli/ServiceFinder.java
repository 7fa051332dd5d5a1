package dev.rookery.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.StateMachine;
import dev.rookery.apps.App;
import dev.rookery.internal.util.MessageText;
import dev.rookery.testkit.Workload;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Finds a service by its name: a bundled app, or a user's class on {@code --classpath}. */
public final class ServiceFinder {
    @Option(
            names = "--classpath",
            paramLabel = "PATHS",
            description = "Jars and directories that hold your own classes, as for java -cp.")
    String classpath = "";

    /** Stays open, since a service loads classes for as long as it runs. */
    private @Nullable ClassLoader loader;

    /**
     * Returns a factory for the service. Creates one instance at once, so that a service that cannot start is a usage
     * error.
     */
    public Supplier<StateMachine> service(String name) {
        Supplier<StateMachine> service = App.named(name)
                .<Supplier<StateMachine>>map(app -> app::newService)
                .orElse(() -> create(
                        name,
                        StateMachine.class,
                        "use " + bundled()
                                + ", or name your own class with its package, and give its location with --classpath"));
        requireNonNull(service.get());
        return service;
    }

    /** An instance of the service that the settings in that file name. */
    StateMachine serviceOf(ClusterConfig config, Path file) {
        String app = config.app()
                .orElseThrow(() -> new UsageException(file + " names no service; add a line such as \"app: kv\"."));
        return service(app).get();
    }

    /** Makes the workload of that class, or else the app's own, for a number of partitions. */
    public IntFunction<Workload> workloads(String app, @Nullable String className) {
        if (className == null) {
            return App.named(app)
                            .orElseThrow(() -> new UsageException(
                                    "There are no commands for " + app + "; name a class that implements "
                                            + Workload.class.getName() + " with --workload."))::workload;
        }
        IntFunction<Workload> own = partitions ->
                create(className, Workload.class, "name the class in full, and give its location with --classpath");
        requireNonNull(own.apply(1));
        return own;
    }

    private static String bundled() {
        return Arrays.stream(App.values()).map(App::id).collect(Collectors.joining(", "));
    }

    private <T> T create(String className, Class<T> kind, String advice) {
        try {
            Class<?> type = Class.forName(className, false, loader());
            if (!kind.isAssignableFrom(type)) {
                throw new UsageException(className + " is not a " + kind.getName() + "; name a class that is.");
            }
            Constructor<? extends T> constructor = type.asSubclass(kind).getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (ClassNotFoundException e) {
            throw new UsageException("Cannot find " + MessageText.quote(className) + "; " + advice + ".");
        } catch (InvocationTargetException | ExceptionInInitializerError e) {
            throw new UsageException("Cannot create " + className + ": " + e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new UsageException(
                    className + " must be a concrete class, static if nested, with a constructor without parameters.");
        } catch (LinkageError e) {
            throw new UsageException("Cannot load " + className + " (" + e
                    + "); compile it for this JVM, and put all that it needs on --classpath.");
        }
    }

    private synchronized ClassLoader loader() {
        if (loader == null) {
            List<URL> urls = new ArrayList<>();
            for (String entry : classpath.split(File.pathSeparator, -1)) {
                try {
                    for (Path path : expand(entry)) {
                        urls.add(path.toRealPath().toUri().toURL());
                    }
                } catch (IOException | InvalidPathException e) {
                    throw new UsageException("Cannot read " + MessageText.quote(entry)
                            + " of --classpath; give jars and directories that exist.");
                }
            }
            loader = new URLClassLoader(urls.toArray(URL[]::new), ServiceFinder.class.getClassLoader());
        }
        return loader;
    }

    /** A final {@code *} stands for the jars of a directory. */
    private static Set<Path> expand(String entry) throws IOException {
        Set<Path> paths = new TreeSet<>();
        if (entry.endsWith("*")) {
            try (DirectoryStream<Path> jars =
                    Files.newDirectoryStream(Path.of(entry.substring(0, entry.length() - 1)), "*.{jar,JAR}")) {
                jars.forEach(paths::add);
            }
        } else if (!entry.isEmpty()) {
            paths.add(Path.of(entry));
        }
        return paths;
    }
}
