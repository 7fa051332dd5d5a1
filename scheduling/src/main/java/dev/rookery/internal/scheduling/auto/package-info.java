/**
 * The {@code auto} scheduler, which measures tasks and runs them on the submitter or on workers. It uses the parent
 * package. Only its {@link dev.rookery.internal.scheduling.auto.RealSystemProbe} reads the real
 * clock or the states of threads.
 */
@NullMarked
package dev.rookery.internal.scheduling.auto;

import org.jspecify.annotations.NullMarked;
