/**
 * The interfaces through which a replica reaches clocks, threads, the engine and the disk. The server and the simulator
 * implement them.
 */
@NullMarked
package dev.rookery.internal.environment;

import org.jspecify.annotations.NullMarked;
