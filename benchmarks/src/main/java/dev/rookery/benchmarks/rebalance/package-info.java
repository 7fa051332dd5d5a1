/**
 * The experiments of Luiz and Mendizabal, "Lightweight Asynchronous Repartitioning for Local State Partitioned Systems",
 * here called the paper: the balanced scheduler beside the paper's baselines, without replication.
 */
@NullMarked
package dev.rookery.benchmarks.rebalance;

import org.jspecify.annotations.NullMarked;
