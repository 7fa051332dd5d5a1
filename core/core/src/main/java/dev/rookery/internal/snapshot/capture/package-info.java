/** Takes consistent snapshots while commands keep running, and decides when to write a snapshot to disk. */
@NullMarked
package dev.rookery.internal.snapshot.capture;

import org.jspecify.annotations.NullMarked;
