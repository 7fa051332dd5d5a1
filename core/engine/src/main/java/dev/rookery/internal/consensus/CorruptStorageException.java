package dev.rookery.internal.consensus;

import java.io.IOException;
import java.nio.file.Path;

/** What a replica has stored is not as it wrote it. */
public final class CorruptStorageException extends IOException {
    public CorruptStorageException(Path file, String what) {
        super(file + " is damaged (" + what + ")");
    }
}
