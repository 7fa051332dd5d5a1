/**
 * The command {@code rookery bench}, and its text, JSON and HTML reports. No other package of the benchmarks depends on
 * this one.
 */
@NullMarked
package dev.rookery.benchmarks.command;

import org.jspecify.annotations.NullMarked;
