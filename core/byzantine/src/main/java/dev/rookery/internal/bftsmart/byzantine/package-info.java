/**
 * The ordered log on BFT-SMaRt, for replicas that may be Byzantine. The library counts the votes and decides what a new
 * leader may propose; only {@code Voting} calls it, in the patched copy that {@code rookery-bft-smart} holds. Nothing
 * here does I/O or reads a clock.
 */
@NullMarked
package dev.rookery.internal.bftsmart.byzantine;

import org.jspecify.annotations.NullMarked;
