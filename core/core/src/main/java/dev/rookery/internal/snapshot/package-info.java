/**
 * The snapshot format: writes, reads and hashes a partition's state at one position of its log. This package does no
 * I/O itself; it defines {@link dev.rookery.internal.snapshot.SnapshotBlocks} for that. Its subpackages take and
 * transfer snapshots.
 */
@NullMarked
package dev.rookery.internal.snapshot;

import org.jspecify.annotations.NullMarked;
