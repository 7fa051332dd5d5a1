/**
 * Rookery beside the systems that a user might pick instead. Each peer has a package below this one, and runs in a
 * child JVM. Rookery takes part through its public API only, and its bare engines through the engine interface.
 */
@NullMarked
package dev.rookery.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
