package dev.rookery.internal.zkimport;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.Adler32;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.InputArchive;
import org.apache.zookeeper.server.TxnLogEntry;
import org.apache.zookeeper.server.persistence.FileHeader;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.server.util.SerializeUtils;

/**
 * Reads one of ZooKeeper's transaction logs. ZooKeeper's own iterator takes any incomplete record for the end of the
 * file, and may delete a file, so only its records are used here.
 */
final class TransactionLog {
    private static final byte END_OF_RECORD = 'B';
    private static final int BLOCK_BYTES = 1 << 16;

    private TransactionLog() {}

    /** Passes on each transaction. Returns false if they are followed by anything but the zeros that pad the file. */
    static boolean read(Path file, Consumer<TxnLogEntry> transactions) throws IOException {
        try (InputStream bytes = new BufferedInputStream(Files.newInputStream(file))) {
            InputArchive in = BinaryInputArchive.getArchive(bytes);
            FileHeader header = new FileHeader();
            header.deserialize(in, "fileheader");
            if (header.getMagic() != FileTxnLog.TXNLOG_MAGIC) {
                throw new IOException("it is not a transaction log");
            }
            while (hasRecord(bytes)) {
                long checksum = in.readLong("crcvalue");
                byte[] record = in.readBuffer("txnEntry");
                if (record == null || in.readByte("EOR") != END_OF_RECORD) {
                    return false;
                }
                Adler32 actual = new Adler32();
                actual.update(record);
                if (actual.getValue() != checksum) {
                    throw new IOException("a transaction fails its checksum");
                }
                transactions.accept(SerializeUtils.deserializeTxn(record));
            }
            return hasOnlyZeros(bytes);
        } catch (EOFException e) {
            return false;
        }
    }

    /** A record starts with its checksum and its length, which is not 0. */
    private static boolean hasRecord(InputStream bytes) throws IOException {
        int headerBytes = Long.BYTES + Integer.BYTES;
        bytes.mark(headerBytes);
        byte[] header = bytes.readNBytes(headerBytes);
        bytes.reset();
        return !isZero(header);
    }

    private static boolean hasOnlyZeros(InputStream bytes) throws IOException {
        for (byte[] block = bytes.readNBytes(BLOCK_BYTES); block.length > 0; block = bytes.readNBytes(BLOCK_BYTES)) {
            if (!isZero(block)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isZero(byte[] bytes) {
        return Arrays.equals(bytes, new byte[bytes.length]);
    }
}
