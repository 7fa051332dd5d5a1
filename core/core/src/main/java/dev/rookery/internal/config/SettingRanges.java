package dev.rookery.internal.config;

import dev.rookery.internal.util.MessageText;
import java.time.Duration;

/** The values that each setting allows. Each method returns its argument, or throws an exception that gives the range. */
public final class SettingRanges {
    private SettingRanges() {}

    public static String name(String name) {
        require(
                name.matches("[\\w.-]{1,64}"),
                "A cluster's name is 1 to 64 letters, digits, dots, dashes or underscores, not "
                        + MessageText.quote(name) + ".");
        return name;
    }

    public static int workers(int workers) {
        require(workers >= 1 && workers <= 1024, "A replica has 1 to 1024 workers, not " + workers + ".");
        return workers;
    }

    public static int maxCommandBytes(int maxCommandBytes) {
        require(
                maxCommandBytes >= 1 << 10 && maxCommandBytes <= 64 << 20,
                "The limit on a command's size must be between 1 KiB and 64 MiB, not " + maxCommandBytes + " bytes.");
        return maxCommandBytes;
    }

    public static Duration sessionLifetime(Duration sessionLifetime) {
        require(
                within(sessionLifetime, Duration.ofSeconds(1), Duration.ofDays(1)),
                "A session's lifetime must be between a second and a day.");
        return sessionLifetime;
    }

    public static Duration leaderTimeout(Duration leaderTimeout) {
        require(
                within(leaderTimeout, Duration.ofMillis(100), Duration.ofMinutes(5)),
                "The leader timeout must be between 100 ms and 5 minutes.");
        return leaderTimeout;
    }

    public static int initialPartitions(int count) {
        require(
                count >= 1 && count <= SizeLimits.MAX_PARTITIONS,
                "A cluster starts with 1 to " + SizeLimits.MAX_PARTITIONS + " partitions, not " + count + ".");
        return count;
    }

    public static long snapshotAfterBytes(long bytes) {
        require(
                bytes >= 1 << 10 && bytes <= 1L << 40,
                "The log's growth between snapshots must be between 1 KiB and 1 TiB, not " + bytes + " bytes.");
        return bytes;
    }

    public static long storeLimitBytes(long bytes) {
        require(bytes >= 1 << 10, "The store's limit must be at least 1 KiB, not " + bytes + " bytes.");
        return bytes;
    }

    public static long storeCacheBytes(long bytes) {
        require(
                bytes >= 64 << 10 && bytes <= 1L << 40,
                "The store's cache must be between 64 KiB and 1 TiB, not " + bytes + " bytes.");
        return bytes;
    }

    public static String identity(String name) {
        require(
                name.matches("\\w[\\w.@-]{0,63}"),
                "An identity is a letter or digit and up to 63 more, or dots, dashes, underscores or @, not "
                        + MessageText.quote(name) + ".");
        return name;
    }

    public static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    private static boolean within(Duration value, Duration least, Duration most) {
        return value.compareTo(least) >= 0 && value.compareTo(most) <= 0;
    }
}
