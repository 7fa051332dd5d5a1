/** A replica's data directory: its metadata, its snapshots and its lock. The engine keeps its log inside. */
@NullMarked
package dev.rookery.internal.storage;

import org.jspecify.annotations.NullMarked;
