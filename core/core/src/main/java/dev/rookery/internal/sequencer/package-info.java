/** Applies the log: deduplicates retries through the sessions, checks each command, and passes it to the router. */
@NullMarked
package dev.rookery.internal.sequencer;

import org.jspecify.annotations.NullMarked;
