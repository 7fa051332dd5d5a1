/**
 * A deterministic parallel executor: tasks declare a {@link dev.rookery.scheduling.Footprint}, and a {@link
 * dev.rookery.scheduling.Scheduler} runs them with the same outcome as one after another. It needs no other part of
 * Rookery.
 *
 * <p>Later releases may add kinds of scheduler, and methods to {@code Scheduler} and {@code Task.Resumer}, which only the
 * library implements.
 */
@NullMarked
package dev.rookery.scheduling;

import org.jspecify.annotations.NullMarked;
