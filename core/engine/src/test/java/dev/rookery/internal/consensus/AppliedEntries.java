package dev.rookery.internal.consensus;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The state of a test's replica, and so also its snapshot. Entries are numbered from 1, and each is proposed only once
 * the one before has been delivered somewhere: a number that comes too early proves that an entry was lost.
 *
 * @param position that of the latest delivery with an entry in it, or 0
 * @param number the highest entry so far
 * @param digest covers every entry and its position, repeated ones too
 */
public record AppliedEntries(long position, long number, long digest) {
    public static final AppliedEntries EMPTY = new AppliedEntries(0, 0, 0);

    public static byte[] entry(long number, int bytes) {
        ByteBuffer entry = ByteBuffer.allocate(bytes).putLong(number);
        for (int at = Long.BYTES; at < bytes; at += 61) {
            entry.put(at, (byte) (number + at));
        }
        return entry.array();
    }

    public AppliedEntries after(long next, List<byte[]> entries) {
        AppliedEntries ledger = this;
        for (byte[] entry : entries) {
            ledger = ledger.after(next, entry);
        }
        return ledger;
    }

    private AppliedEntries after(long next, byte[] entry) {
        long entryNumber = ByteBuffer.wrap(entry).getLong();
        if (entryNumber > number + 1) {
            throw new AssertionError("Entry " + entryNumber + " came at position " + next + " after " + this);
        }
        CRC32C checksum = new CRC32C();
        checksum.update(entry);
        return new AppliedEntries(
                next, Math.max(number, entryNumber), (digest * 31 + next) * 1_000_003 + checksum.getValue());
    }
}
