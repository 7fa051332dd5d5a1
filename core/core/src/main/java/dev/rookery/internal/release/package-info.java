/**
 * Releases of a service: which build is active, how a replica of another build follows the log, and the switch from
 * one build to the next.
 */
@NullMarked
package dev.rookery.internal.release;

import org.jspecify.annotations.NullMarked;
