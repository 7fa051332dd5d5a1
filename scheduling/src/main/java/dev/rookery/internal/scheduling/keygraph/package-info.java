/**
 * The dependency graph, indexed by key, that late, hybrid and balanced scheduling share. It uses only footprints
 * and their hash to shards, and leaves all synchronization to its callers.
 */
@NullMarked
package dev.rookery.internal.scheduling.keygraph;

import org.jspecify.annotations.NullMarked;
