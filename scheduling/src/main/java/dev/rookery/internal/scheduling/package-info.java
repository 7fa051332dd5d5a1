/**
 * What all scheduling algorithms share. A {@link dev.rookery.internal.scheduling.SchedulingAlgorithm} starts no thread
 * and reads no clock: {@link dev.rookery.internal.scheduling.ThreadedScheduler} runs it on threads, and
 * {@link dev.rookery.internal.scheduling.SteppedScheduler} lets a simulator run it step by step. The algorithms are in
 * the subpackages, and this package depends on none of them.
 *
 * <p>"Burgos et al." here and in the subpackages is Burgos, Alchieri, Dotti and Pedone, "Exploiting Concurrency in
 * Sharded Parallel State Machine Replication" (IEEE TPDS, 2022).
 */
@NullMarked
package dev.rookery.internal.scheduling;

import org.jspecify.annotations.NullMarked;
