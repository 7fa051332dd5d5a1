/** Byte slices, the primitives of every format, and hashes. Within Rookery it depends on {@code util} only. */
@NullMarked
package dev.rookery.internal.bytes;

import org.jspecify.annotations.NullMarked;
