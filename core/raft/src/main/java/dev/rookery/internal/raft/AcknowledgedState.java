package dev.rookery.internal.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.consensus.CorruptStorageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * The term, vote and log position that a replica has acknowledged to its peers. It is stored apart from Ratis's files,
 * in the file {@code promises}, so that recovery can tell whether Ratis's files have lost any of it. The record is
 * smaller than a sector, so it can be overwritten in place.
 *
 * @param votedFor the candidate's id, or empty
 * @param position the position up to which the replica has acknowledged entries; never beyond what is fsynced
 * @param repairTerm 0, unless the replica has lost acknowledged state and waits for an entry of this term or later
 * @param lostPosition the {@code position} that the replica had before that loss
 */
record AcknowledgedState(long term, String votedFor, long position, long repairTerm, long lostPosition) {

    private static final int VERSION = 1;
    private static final int BYTES = 128;
    private static final int CHECKSUM_OFFSET = BYTES - Integer.BYTES;

    static AcknowledgedState read(Path file) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(BYTES + 1);
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        if (bytes.length != BYTES || buffer.getInt(CHECKSUM_OFFSET) != checksum(bytes)) {
            throw new CorruptStorageException(file, "it fails its checksum");
        }
        int version = buffer.getInt();
        if (version != VERSION) {
            throw new IOException(file + " has format " + version + ", and this release reads " + VERSION);
        }
        long term = buffer.getLong();
        long position = buffer.getLong();
        long repairTerm = buffer.getLong();
        long lostPosition = buffer.getLong();
        int length = Byte.toUnsignedInt(buffer.get());
        byte[] votedFor = Arrays.copyOfRange(bytes, buffer.position(), buffer.position() + length);
        return new AcknowledgedState(term, new String(votedFor, UTF_8), position, repairTerm, lostPosition);
    }

    byte[] toBytes() {
        byte[] bytes = new byte[BYTES];
        byte[] vote = votedFor.getBytes(UTF_8);
        ByteBuffer.wrap(bytes)
                .putInt(VERSION)
                .putLong(term)
                .putLong(position)
                .putLong(repairTerm)
                .putLong(lostPosition)
                .put((byte) vote.length)
                .put(vote)
                .putInt(CHECKSUM_OFFSET, checksum(bytes));
        return bytes;
    }

    boolean needsRepair() {
        return repairTerm > 0;
    }

    AcknowledgedState withVote(long newTerm, String candidate) {
        return new AcknowledgedState(newTerm, candidate, position, repairTerm, lostPosition);
    }

    AcknowledgedState withPosition(long newPosition) {
        return new AcknowledgedState(term, votedFor, newPosition, repairTerm, lostPosition);
    }

    AcknowledgedState repaired() {
        return new AcknowledgedState(term, votedFor, position, 0, 0);
    }

    private static int checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, CHECKSUM_OFFSET);
        return (int) crc.getValue();
    }
}
