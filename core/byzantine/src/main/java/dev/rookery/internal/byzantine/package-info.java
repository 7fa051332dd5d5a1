/**
 * Replicas and clients that believe no single replica. No record is in the log on a leader's word: each carries the signature
 * of a client, or those of f + 1 replicas, which followers check before they vote. It does no I/O and reads no clock, and a
 * cluster in crash mode runs none of it.
 */
@NullMarked
package dev.rookery.internal.byzantine;

import org.jspecify.annotations.NullMarked;
