/**
 * Compares digests with the other replicas, and stops a replica that differs from a majority. For the event loop only.
 */
@NullMarked
package dev.rookery.internal.divergence;

import org.jspecify.annotations.NullMarked;
