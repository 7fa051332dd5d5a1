/**
 * Hybrid scheduling (Algorithms 6 to 10 of Burgos et al.): a dependency graph for each shard. It uses the parent
 * package and {@code keygraph}.
 */
@NullMarked
package dev.rookery.internal.scheduling.hybrid;

import org.jspecify.annotations.NullMarked;
