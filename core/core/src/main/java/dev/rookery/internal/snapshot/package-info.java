/** A partition's state at one position of its log, as a digest or as a stream. It does I/O only through a spool. */
@NullMarked
package dev.rookery.internal.snapshot;

import org.jspecify.annotations.NullMarked;
