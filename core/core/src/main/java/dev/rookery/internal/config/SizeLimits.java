package dev.rookery.internal.config;

import org.jspecify.annotations.Nullable;

/** The sizes that follow from the one that users set. Each leaves room for one largest item beside a normal load. */
public record SizeLimits(int maxCommandBytes) {
    /** Also the bound on their numbers, which a cluster uses once each. */
    public static final int MAX_PARTITIONS = 1024;

    /** In a partition. */
    public static final int MAX_REPLICAS = 15;

    public static final int MAX_OPEN_CALLS = 16_384;
    /** Times a replica's capacity, it is the room that each session has for results: 32 MiB. */
    public static final int RESULT_BYTES_PER_COMMAND = 2 << 10;
    /** How often a command is run again with a wider footprint. */
    public static final int MAX_WIDENINGS = 8;

    public static final int MAX_EVENTS_PER_COMMAND = 1024;
    /** Senders gather small items into frames of about this size. */
    public static final int FRAME_TARGET_BYTES = 64 << 10;
    /** A leader gathers records into log entries of about this size. */
    public static final int BATCH_TARGET_BYTES = 256 << 10;
    /** A block of a snapshot holds at least one object, and only the heap limits those. */
    public static final int MAX_BLOCK_BYTES = 1 << 30;
    /** The limit on a connection until its handshake is done. */
    public static final int HANDSHAKE_FRAME_BYTES = 8 << 10;

    /** Of a result, and of an object or a scan that crosses partitions. */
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
