/**
 * The ordered log on BFT-SMaRt, for replicas that may lie. The library counts the votes and judges a leader change; only
 * {@code Voting} and the aspects touch it. Nothing here does I/O or reads a clock, and nothing is shared with crash mode.
 */
@NullMarked
package dev.rookery.internal.bftsmart.byzantine;

import org.jspecify.annotations.NullMarked;
