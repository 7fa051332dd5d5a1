package dev.rookery;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A type's own encoding, named by {@link Encoded}. One instance serves all threads. Equal values must give equal bytes,
 * and {@link #read} must not trust a length in a command before checking it, since a client chose it.
 */
public interface Codec<T> {
    void write(T value, DataOutput out) throws IOException;

    T read(DataInput in) throws IOException;
}
