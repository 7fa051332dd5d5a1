/** The graph partitioner beside METIS's {@code gpmetis}: cut, time, memory, and what repartitioning moves. */
@NullMarked
package dev.rookery.benchmarks.partitioner;

import org.jspecify.annotations.NullMarked;
