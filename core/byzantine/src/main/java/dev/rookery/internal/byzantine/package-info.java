/**
 * The replica and the client of Byzantine mode, which trust no single replica. Each record in the log carries a
 * client's signature, or the signatures of f + 1 replicas, and followers verify these before they vote. This package
 * does no I/O and reads no clock.
 */
@NullMarked
package dev.rookery.internal.byzantine;

import org.jspecify.annotations.NullMarked;
