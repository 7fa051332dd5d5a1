/**
 * Measures the schedulers alone, without replication: complete schedulers on their threads in the suite
 * {@code schedulers}, and their data structures under JMH.
 */
@NullMarked
package dev.rookery.benchmarks.schedulers;

import org.jspecify.annotations.NullMarked;
