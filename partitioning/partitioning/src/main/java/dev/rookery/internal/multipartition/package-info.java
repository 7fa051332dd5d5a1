/** Routes commands that span partitions, and wires their ordering, execution and settling together. It does no I/O. */
@NullMarked
package dev.rookery.internal.multipartition;

import org.jspecify.annotations.NullMarked;
