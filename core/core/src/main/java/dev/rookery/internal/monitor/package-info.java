/**
 * Polls the other replicas for what heartbeats do not show: their clocks, and commands that do not end. For the event
 * loop only.
 */
@NullMarked
package dev.rookery.internal.monitor;

import org.jspecify.annotations.NullMarked;
