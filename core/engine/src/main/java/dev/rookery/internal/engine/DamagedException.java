package dev.rookery.internal.engine;

import java.io.IOException;
import java.nio.file.Path;

/** What a replica has stored is not as it wrote it. */
public final class DamagedException extends IOException {
    public DamagedException(Path file, String what) {
        super(file + " is damaged (" + what + ")");
    }
}
