/**
 * The {@code rookery} command. Results go to standard output, progress and logs to standard error. Other modules add
 * commands through {@link dev.rookery.cli.Subcommand}.
 */
@NullMarked
package dev.rookery.cli;

import org.jspecify.annotations.NullMarked;
