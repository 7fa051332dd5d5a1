/**
 * Runs a service's handlers as transactions over a partition's objects: footprint checks, undo, timers, plain
 * references and copy-on-write snapshots. It knows nothing of logs or connections.
 */
@NullMarked
package dev.rookery.internal.execution;

import org.jspecify.annotations.NullMarked;
