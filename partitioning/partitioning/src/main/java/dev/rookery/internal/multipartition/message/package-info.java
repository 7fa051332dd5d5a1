/** The messages between partitions. */
@NullMarked
package dev.rookery.internal.multipartition.message;

import org.jspecify.annotations.NullMarked;
