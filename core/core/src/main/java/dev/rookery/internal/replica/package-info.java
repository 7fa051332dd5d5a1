/**
 * A replica's protocol: admission, batching, the sequencer, dispatch, cuts and the transfer of snapshots. It runs on one
 * loop, but for jobs on the workers, and reaches the world only through its {@link dev.rookery.internal.replica.Environment}.
 */
@NullMarked
package dev.rookery.internal.replica;

import org.jspecify.annotations.NullMarked;
