package dev.rookery.internal.cli;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Splits a stream into lines of bounded length, and returns each as soon as it has ended. Not thread-safe. */
final class BoundedLineReader {
    /**
     * A line, without its line feed.
     *
     * @param number counted from 1
     * @param truncated whether the line was too long, in which case {@code bytes} is only its start
     */
    record Line(long number, ByteBuffer bytes, boolean truncated) {}

    private final InputStream in;
    private final int maxBytes;
    private final byte[] buffer = new byte[64 << 10];
    private int position;
    private int end;
    private long number;

    BoundedLineReader(InputStream in, int maxBytes) {
        this.in = in;
        this.maxBytes = maxBytes;
    }

    /** The next line, or null at the end of the stream. */
    @Nullable
    Line next() throws IOException {
        if (!fill()) {
            return null;
        }
        ByteArrayOutputStream line = new ByteArrayOutputStream(128);
        boolean truncated = false;
        do {
            int start = position;
            while (position < end && buffer[position] != '\n') {
                position++;
            }
            int room = maxBytes - line.size();
            truncated |= position - start > room;
            line.write(buffer, start, Math.min(position - start, room));
        } while (position == end && fill());
        // Skip the line feed, if there is one.
        position++;
        return new Line(++number, ByteBuffer.wrap(line.toByteArray()), truncated);
    }

    /**
     * Whether there is a byte to read. Never reads again after the end of the stream, where a terminal would wait for
     * more.
     */
    private boolean fill() throws IOException {
        if (position >= end && end >= 0) {
            position = 0;
            end = in.read(buffer);
        }
        return end >= 0;
    }
}
