package dev.rookery.internal.log;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The commands of a {@link LogRecord.Submit} that have passed the leader's stateless checks, by their index.
 *
 * @param writes those of them that may make the store grow
 * @param exclusive those of them that their client has sent as exclusive
 * @param slots the record that must be logged right before the commands, if there is one
 */
public record PrecheckedCommands(BitSet all, BitSet writes, BitSet exclusive, LogRecord.@Nullable Slots slots) {}
