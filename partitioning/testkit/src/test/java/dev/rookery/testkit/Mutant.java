package dev.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Caching;
import dev.rookery.PlacementKind;
import dev.rookery.Settling;
import dev.rookery.internal.simulator.AllFeaturesReleases;
import dev.rookery.internal.simulator.AllFeaturesService;
import dev.rookery.internal.simulator.AllFeaturesWorkload;
import dev.rookery.scheduling.SchedulerKind;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import javax.tools.ToolProvider;

/** A copy of the library in a class loader of its own, with one piece of one source file replaced. */
final class Mutant {
    /** Runs within the copy. It gives the first failure's message, or null. */
    public static final class Hunt implements BiFunction<Integer, String, String> {
        @Override
        public String apply(Integer partitions, String setting) {
            Simulation simulation = Simulation.of(AllFeaturesService::new, AllFeaturesWorkload::new)
                    .withPartitions(partitions)
                    .withReplicas(2)
                    .withSettings(config -> {
                        if (setting.equals("STATIC")) {
                            config.placement(PlacementKind.STATIC);
                        } else if (setting.equals("UNCACHED")) {
                            config.placement(PlacementKind.STATIC)
                                    .caching(Caching.of(Caching.Mode.OFF))
                                    .settling(Settling.DELAYED_REPLY);
                        } else if (setting.equals("RAFT") || setting.equals("RELEASES")) {
                            config.placement(PlacementKind.STATIC).engine("raft");
                        } else if (!setting.isEmpty()) {
                            config.scheduler(SchedulerKind.valueOf(setting));
                        }
                    });
            try {
                LongStream.rangeClosed(1, 5000)
                        .filter(seed -> AllFeaturesReleases.areDrawnBy(seed) == setting.equals("RELEASES"))
                        .forEach(simulation::run);
                return null;
            } catch (SimulationFailure e) {
                return e.getMessage();
            }
        }
    }

    private Mutant() {}

    /** The source is given from the project's root. */
    static String firstFailure(Path directory, int partitions, String source, String right, String wrong)
            throws Exception {
        return firstFailure(directory, partitions, "", source, right, wrong);
    }

    /**
     * The setting holds for all seeds: {@code STATIC} for static placement, {@code RAFT} for that with raft, {@code UNCACHED} for that with delayed replies and no cache, the name of a
     * scheduler, or empty. With {@code RELEASES} only seeds with releases run, and otherwise only those without.
     */
    @SuppressWarnings("unchecked") // It is the copy's Hunt.
    static String firstFailure(
            Path directory, int partitions, String setting, String source, String right, String wrong)
            throws Exception {
        Path original = Path.of("../..", source);
        String text = Files.readString(original);
        assertThat(text).containsOnlyOnce(right);
        Path changed = Files.writeString(directory.resolve(original.getFileName()), text.replace(right, wrong));
        String classPath = System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                classPath,
                                "-d",
                                directory.toString(),
                                changed.toString()))
                .isZero();

        List<URL> places = new ArrayList<>(List.of(directory.toUri().toURL()));
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            places.add(Path.of(entry).toUri().toURL());
        }
        // Other libraries stay shared, and so stay warm.
        ClassLoader allButRookery = new ClassLoader(Mutant.class.getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.startsWith("dev.rookery.")) {
                    throw new ClassNotFoundException(name);
                }
                return super.loadClass(name, resolve);
            }
        };
        try (URLClassLoader loader = new URLClassLoader(places.toArray(URL[]::new), allButRookery)) {
            return ((BiFunction<Integer, String, String>) loader.loadClass(Hunt.class.getName())
                            .getConstructor()
                            .newInstance())
                    .apply(partitions, setting);
        }
    }
}
