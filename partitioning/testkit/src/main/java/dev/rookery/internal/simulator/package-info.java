/**
 * Runs the production replicas and clients on one thread, over a simulated log, network, disk and clock, and checks
 * what they did. All randomness comes from one seed, so nothing here may read a clock or depend on the order of
 * identity hashes.
 */
@NullMarked
package dev.rookery.internal.simulator;

import org.jspecify.annotations.NullMarked;
