/** Clusters of real {@code rookery server} processes on loopback, for the suites that kill them or watch their heap. */
@NullMarked
package dev.rookery.benchmarks.cluster;

import org.jspecify.annotations.NullMarked;
