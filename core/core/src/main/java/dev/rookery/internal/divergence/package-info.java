/**
 * Finds out whether a replica's state is what was acknowledged. It compares digests with those that the leader has
 * logged, or in Byzantine mode with the other replicas'. For the event loop only.
 */
@NullMarked
package dev.rookery.internal.divergence;

import org.jspecify.annotations.NullMarked;
