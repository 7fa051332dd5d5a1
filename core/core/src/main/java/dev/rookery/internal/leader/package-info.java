/**
 * What only a leader does: it takes clients' commands, batches them into the log, and fires timers. For the event loop
 * only.
 */
@NullMarked
package dev.rookery.internal.leader;

import org.jspecify.annotations.NullMarked;
