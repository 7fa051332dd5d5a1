/** The engine {@code raft}: Apache Ratis as a log of opaque entries. No other package touches Ratis. */
@NullMarked
package dev.rookery.internal.raft;

import org.jspecify.annotations.NullMarked;
