/**
 * A key-value store on the original BFT-SMaRt, written as its manual teaches, with nothing of Rookery. It runs only in
 * a JVM where the original jar comes before the patched classes.
 */
@NullMarked
package dev.rookery.benchmarks.peers.bftsmart;

import org.jspecify.annotations.NullMarked;
