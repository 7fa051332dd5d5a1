/**
 * The balanced scheduler, after Luiz and Mendizabal, "Lightweight Asynchronous Repartitioning for Local State Partitioned
 * Systems", here called the paper. It plugs into the scheduling module, and like the schedulers there it starts no thread
 * and reads no clock.
 */
@NullMarked
package dev.rookery.internal.scheduling.balanced;

import org.jspecify.annotations.NullMarked;
