/** The {@code tables} suite: what a table's size adds to the cost of a command. */
@NullMarked
package dev.rookery.benchmarks.tables;

import org.jspecify.annotations.NullMarked;
