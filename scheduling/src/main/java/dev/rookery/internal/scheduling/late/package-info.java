/**
 * Late scheduling (Algorithms 1 to 3 of Burgos et al.): one dependency graph for all tasks, by footprints or by any
 * conflict function. It uses the parent package and {@code hybrid}, of which it is the case with one shard.
 */
@NullMarked
package dev.rookery.internal.scheduling.late;

import org.jspecify.annotations.NullMarked;
