/**
 * Makes placement changes, one at a time, and adds and removes partitions with them. It runs at a leader, as a client of
 * the partitions, and keeps no replicated state but the placement.
 */
@NullMarked
package dev.rookery.internal.resize;

import org.jspecify.annotations.NullMarked;
