package dev.rookery.internal.config;

import org.jspecify.annotations.Nullable;

/**
 * Fixed limits, and the limits that derive from the configured maximum command size. Each derived limit leaves room for
 * one largest item beside a normal load.
 */
public record SizeLimits(int maxCommandBytes) {
    /** Also bounds partition numbers, which a cluster never reuses. */
    public static final int MAX_PARTITIONS = 1024;

    /** In a partition. */
    public static final int MAX_REPLICAS = 15;

    public static final int MAX_OPEN_CALLS = 16_384;
    /** Multiplied by a replica's capacity in commands, this gives each session's budget for results: 32 MiB. */
    public static final int RESULT_BYTES_PER_COMMAND = 2 << 10;

    public static final int MAX_EVENTS_PER_COMMAND = 1024;
    /** Senders gather small items into frames of about this size. */
    public static final int FRAME_TARGET_BYTES = 64 << 10;
    /** A leader gathers records into log entries of about this size. */
    public static final int BATCH_TARGET_BYTES = 256 << 10;
    /** A block of a snapshot holds at least one object, and only the heap limits an object's size. */
    public static final int MAX_BLOCK_BYTES = 1 << 30;
    /** The largest frame on a connection until its handshake is done. */
    public static final int HANDSHAKE_FRAME_BYTES = 8 << 10;

    /** The largest result, and the largest object or scan that is sent to another partition. */
    public int maxValueBytes() {
        return Math.max(4 << 20, maxCommandBytes);
    }

    public int maxFrameBytes() {
        return maxValueBytes() + (512 << 10);
    }

    public int maxEntryBytes() {
        return maxFrameBytes() + BATCH_TARGET_BYTES;
    }

    /** Why a command of that size is refused, or null if it fits. */
    public @Nullable String refusal(int commandBytes) {
        return commandBytes <= maxCommandBytes
                ? null
                : "The command takes " + commandBytes + " bytes, over the limit of " + maxCommandBytes
                        + "; split it, or raise the cluster's limit on the size of commands.";
    }
}
