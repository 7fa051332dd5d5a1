/** Takes consistent snapshots while commands go on, and decides when to write one to disk. */
@NullMarked
package dev.rookery.internal.snapshot.capture;

import org.jspecify.annotations.NullMarked;
