package dev.rookery.benchmarks.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class ChildProcessGroupTest {
    /** A child that can be told to misbehave, or to be a parent itself. */
    public static final class Puppet {
        private Puppet() {}

        public static void main(String[] arguments) {
            ParentConnection.serve(question -> switch (question) {
                case "pid" -> Long.toString(ProcessHandle.current().pid());
                case "throw" -> throw new BenchmarkFailedException("Two\nlines.");
                case "fill the heap" -> Arrays.toString(new long[1 << 28]);
                case "start a child" -> startChild();
                default -> {
                    System.out.println("Chatter.");
                    yield question;
                }
            });
        }

        private static String startChild() throws Exception {
            CompletableFuture<String> pid = new CompletableFuture<>();
            Executors.newSingleThreadExecutor()
                    .submit(() -> {
                        ChildProcessGroup.run(children -> {
                            pid.complete(start(children).ask("pid"));
                            new CountDownLatch(1).await();
                        });
                        return null;
                    })
                    .isDone();
            return pid.get();
        }
    }

    @Test
    void whatAChildPrintsGoesToItsLogAndEverythingEndsWithTheExperiment() throws Exception {
        List<Path> directories = new ArrayList<>();
        ChildProcessGroup.run(children -> {
            directories.add(children.directory());

            assertThat(start(children).ask("echo")).isEqualTo("echo");
            assertThat(children.directory().resolve("puppet.log")).content().contains("Chatter.");
        });

        assertThat(ProcessHandle.current().children()).isEmpty();
        assertThat(directories.get(0)).doesNotExist();
    }

    @Test
    void aFailureInAChildEndsItAndKeepsTheLogs() throws IOException {
        List<Path> directories = new ArrayList<>();
        Throwable failure = catchThrowable(() -> ChildProcessGroup.run(children -> {
            directories.add(children.directory());
            start(children).ask("throw");
        }));

        assertThat(failure).hasMessage("puppet: Two lines. The logs are in " + directories.get(0) + ".");
        assertThat(ProcessHandle.current().children()).isEmpty();
        Files.delete(directories.get(0).resolve("puppet.log"));
        Files.delete(directories.get(0));
    }

    @Test
    void aChildThatRunsOutOfMemoryIsReportedDead() throws Exception {
        ChildProcessGroup.run(children -> {
            ChildJvm child = start(children);

            assertThatThrownBy(() -> child.ask("fill the heap")).hasMessage("puppet died with exit status 3.");
            assertThatThrownBy(child::requireAlive).hasMessage("puppet died with exit status 3.");
        });
    }

    @Test
    void aChildEndsWhenItsParentIsKilled() throws Exception {
        ChildProcessGroup.run(children -> {
            ChildJvm parent = start(children);
            ProcessHandle orphan = ProcessHandle.of(Long.parseLong(parent.ask("start a child")))
                    .orElseThrow();
            assertThat(orphan.info().command()).isPresent();

            parent.kill();

            // Not isAlive(), which also holds for a process that has ended and that nobody reaps.
            await().atMost(ChildJvm.TIMEOUT).until(() -> orphan.info().command().isEmpty());
        });
    }

    private static ChildJvm start(ChildProcessGroup children) throws IOException {
        return children.start("puppet", List.of("-Xmx32m"), Puppet.class, List.of());
    }
}
