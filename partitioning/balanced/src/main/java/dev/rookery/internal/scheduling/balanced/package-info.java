/**
 * The balanced scheduler, after Luiz and Mendizabal, "Lightweight Asynchronous Repartitioning for Local State
 * Partitioned Systems". Start at {@link dev.rookery.internal.scheduling.balanced.BalancedScheduling}. It uses only the
 * scheduling module and the graph partitioner, starts no thread and reads no clock.
 */
@NullMarked
package dev.rookery.internal.scheduling.balanced;

import org.jspecify.annotations.NullMarked;
