/** Byte slices, the primitives of every format, and hashes. It depends on nothing else in Rookery. */
@NullMarked
package dev.rookery.internal.bytes;

import org.jspecify.annotations.NullMarked;
