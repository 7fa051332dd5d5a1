/** Linearizable reads that skip the log, by Raft's read index. For the event loop only. */
@NullMarked
package dev.rookery.internal.read;

import org.jspecify.annotations.NullMarked;
