/**
 * The scheduling algorithms of Burgos, Alchieri, Dotti and Pedone, "Exploiting Concurrency in Sharded Parallel State
 * Machine Replication", here called the paper. Each is a {@link dev.rookery.internal.scheduling.SchedulingAlgorithm} that starts no
 * thread and reads no clock. {@link dev.rookery.internal.scheduling.ThreadedScheduler} runs a core on threads, and
 * {@link dev.rookery.internal.scheduling.SteppedScheduler} lets a simulator run it step by step.
 */
@NullMarked
package dev.rookery.internal.scheduling;

import org.jspecify.annotations.NullMarked;
