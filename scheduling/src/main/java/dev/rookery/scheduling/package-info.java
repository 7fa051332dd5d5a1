/**
 * A deterministic parallel executor: tasks declare a {@link dev.rookery.scheduling.Footprint}, and a {@link
 * dev.rookery.scheduling.Scheduler} runs them with the same outcome as one after another. It needs no other part of
 * Rookery.
 */
@NullMarked
package dev.rookery.scheduling;

import org.jspecify.annotations.NullMarked;
