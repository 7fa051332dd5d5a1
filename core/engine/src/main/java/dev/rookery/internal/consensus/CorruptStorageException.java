package dev.rookery.internal.consensus;

import java.io.IOException;
import java.nio.file.Path;

/** A file that a replica has stored no longer holds what the replica wrote. */
public final class CorruptStorageException extends IOException {
    private final String reason;

    public CorruptStorageException(Path file, String what) {
        super(file + " is damaged (" + what + ")");
        this.reason = what;
    }

    /** What is wrong with the file. */
    public String reason() {
        return reason;
    }
}
