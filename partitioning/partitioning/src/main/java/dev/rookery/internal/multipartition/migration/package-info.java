/** Moves objects between partitions when the placement changes. */
@NullMarked
package dev.rookery.internal.multipartition.migration;

import org.jspecify.annotations.NullMarked;
