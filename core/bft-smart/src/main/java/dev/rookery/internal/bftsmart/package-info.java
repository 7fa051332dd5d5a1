/**
 * The ordered log on BFT-SMaRt, in crash mode. The library decides entries and changes leaders; only {@code ModSmart}
 * and the aspects touch it. Around it, {@code ConsensusNode} and its parts detect failures, readmit a restarted replica
 * and catch up; they do no I/O and read no clock. {@code BftSmartEngine} and {@code PeerTransport} give them threads,
 * sockets and ticks.
 */
@NullMarked
package dev.rookery.internal.bftsmart;

import org.jspecify.annotations.NullMarked;
