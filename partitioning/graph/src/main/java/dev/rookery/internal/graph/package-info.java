/**
 * Cuts a graph into parts of equal weight with few edges between them. Start at {@link
 * dev.rookery.internal.graph.Partitioner}. It uses nothing else of Rookery, starts no thread and reads no clock.
 */
@NullMarked
package dev.rookery.internal.graph;

import org.jspecify.annotations.NullMarked;
