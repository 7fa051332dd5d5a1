package dev.rookery.benchmarks.process;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.internal.testsupport.JavaCommand;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A temporary directory, and the child JVMs that work in it, for the length of one experiment. */
public final class ChildProcessGroup {
    /** Standard output is for answers alone, and a JVM that runs out of memory must not limp on. */
    private static final List<String> COMMON_OPTIONS = List.of(
            "-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-Xlog:all=warning:stderr", "-XX:+ExitOnOutOfMemoryError");

    /** The work to do with a process group. */
    @FunctionalInterface
    public interface Experiment {
        void runIn(ChildProcessGroup group) throws Exception;
    }

    private final Path directory;
    private final List<ChildJvm> children = new ArrayList<>();
    private final List<Path> scratch = new ArrayList<>();
    private boolean closed;

    private ChildProcessGroup(Path directory) {
        this.directory = directory;
    }

    /**
     * Runs an experiment, and then kills its children. The directory is removed, unless the experiment ends with a
     * {@link BenchmarkFailedException}, which then says where the logs are.
     */
    public static void run(Experiment experiment) throws Exception {
        ChildProcessGroup group = new ChildProcessGroup(Files.createTempDirectory("rookery-bench-"));
        Thread onSignal = new Thread(() -> group.close(false), "close-lab");
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            experiment.runIn(group);
        } catch (BenchmarkFailedException e) {
            group.close(true);
            throw new BenchmarkFailedException(e.getMessage() + " The logs are in " + group.directory + ".", e);
        } finally {
            group.close(false);
            forget(onSignal);
        }
    }

    public Path directory() {
        return directory;
    }

    /** Makes a directory for large files, which is removed even if the experiment fails. */
    public synchronized Path scratchDirectory(Path parent) throws IOException {
        requireOpen();
        Path made = Files.createTempDirectory(parent, "rookery-bench-");
        scratch.add(made);
        return made;
    }

    /** Starts a JVM on this JVM's class path. It appends to {@code <name>.log}. */
    public ChildJvm start(String name, List<String> jvmOptions, Class<?> main, List<String> arguments)
            throws IOException {
        return start(name, ClassPaths.current(), jvmOptions, main, arguments);
    }

    /** The same, on another class path. */
    public synchronized ChildJvm start(
            String name, List<Path> classPath, List<String> jvmOptions, Class<?> main, List<String> arguments)
            throws IOException {
        requireOpen();
        List<String> options = new ArrayList<>(COMMON_OPTIONS);
        options.add("-Djava.io.tmpdir=" + directory);
        options.addAll(jvmOptions);
        Redirect log = Redirect.appendTo(directory.resolve(name + ".log").toFile());
        ChildJvm child = new ChildJvm(
                name,
                JavaCommand.withClassPath(
                                classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)),
                                options,
                                main.getName(),
                                arguments)
                        .redirectError(log)
                        .start());
        children.add(child);
        return child;
    }

    private void requireOpen() {
        if (closed) {
            throw new BenchmarkFailedException("The run was stopped.");
        }
    }

    private synchronized void close(boolean keepFiles) {
        if (closed) {
            return;
        }
        closed = true;
        children.forEach(ChildJvm::kill);
        scratch.forEach(ChildProcessGroup::delete);
        if (!keepFiles) {
            delete(directory);
        }
    }

    static void delete(Path tree) {
        try (Stream<Path> files = Files.walk(tree)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void forget(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            // The hook has started, and finds the group closed.
        }
    }
}
