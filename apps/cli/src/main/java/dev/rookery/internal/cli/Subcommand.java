package dev.rookery.internal.cli;

import java.util.concurrent.Callable;

/**
 * A command that another module adds to {@code rookery}, found with {@link java.util.ServiceLoader}. The class carries
 * picocli's {@code @Command}, and inherits {@code --help}. It returns the exit status: 0 if done, 1 if failed. For
 * invalid arguments it throws {@link UsageException}.
 */
public interface Subcommand extends Callable<Integer> {}
