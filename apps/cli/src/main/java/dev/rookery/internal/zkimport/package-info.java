/**
 * Reads a ZooKeeper data directory, and loads it into Volery as a backup. No other package uses the classes of
 * ZooKeeper's server.
 */
@NullMarked
package dev.rookery.internal.zkimport;

import org.jspecify.annotations.NullMarked;
