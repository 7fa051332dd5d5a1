/**
 * Checks a replica's {@link dev.rookery.PartitioningOracle} against the slots in the log, and against the stored keys.
 * It may read the store, and knows nothing of sessions or connections.
 */
@NullMarked
package dev.rookery.internal.placement.check;

import org.jspecify.annotations.NullMarked;
