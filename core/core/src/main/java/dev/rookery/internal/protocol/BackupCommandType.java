package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.scheduling.Footprint;

/** The library's commands for backups. The payload of each starts with a token that names the backup. */
public enum BackupCommandType implements SystemCommand {
    /**
     * Goes to every partition and does nothing. Its sequence numbers there define one consistent snapshot of the
     * cluster.
     */
    MARK("rookery.Mark"),
    /** From here on, every partition accepts only the commands of this restore, and fires no timer. */
    BEGIN_RESTORE("rookery.BeginRestore"),
    /** Stores objects, or pieces of one. */
    LOAD("rookery.Load"),
    END_RESTORE("rookery.EndRestore");

    /** No backup has this token. */
    public static final long NONE = 0;

    private final String type;

    BackupCommandType(String type) {
        this.type = type;
    }

    @Override
    public String wireName() {
        return type;
    }

    public static long token(Envelope command) {
        try {
            return new Decoder(command.payload()).number();
        } catch (MalformedException e) {
            return NONE;
        }
    }

    /** For all partitions. */
    public Envelope envelope(long token) {
        return envelope(token, Footprint.readsEverything(), ByteSlice.EMPTY);
    }

    public Envelope envelope(long token, Footprint footprint, ByteSlice content) {
        return new Envelope(
                this, footprint, new Encoder().number(token).raw(content).done());
    }
}
