/**
 * Commands that span partitions: atomic multicast orders them, and S-SMR's exchange executes them. It runs on a replica's
 * loop, but for the jobs, and does no I/O of its own.
 */
@NullMarked
package dev.rookery.internal.multipartition;

import org.jspecify.annotations.NullMarked;
