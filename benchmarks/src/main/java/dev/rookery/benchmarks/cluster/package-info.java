/**
 * Clusters on loopback: of {@code rookery server} processes, for the suites that kill them or watch their heap, and in
 * this JVM, for those that need dozens of replicas.
 */
@NullMarked
package dev.rookery.benchmarks.cluster;

import org.jspecify.annotations.NullMarked;
