package dev.rookery.internal.codehash;

import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Recognizes the values that a process has evidently made for itself. No later start could repeat them. */
final class ProcessSpecificValues {
    private static final int RANDOM_UUID_VERSION = 4;
    private static final long START_SECOND =
            ManagementFactory.getRuntimeMXBean().getStartTime() / 1000;

    private ProcessSpecificValues() {}

    /** Whether the value is a random UUID, or a point in time within this process's life. */
    @SuppressWarnings("JavaUtilDate") // The service has chosen the class.
    static boolean includes(@Nullable Object value) {
        if (value instanceof UUID id) {
            return id.version() == RANDOM_UUID_VERSION;
        } else if (value instanceof Long number) {
            return isSinceStart(number / 1000) || isSinceStart(number);
        } else if (value instanceof Instant time) {
            return isSinceStart(time.getEpochSecond());
        } else if (value instanceof Date time) {
            return isSinceStart(time.getTime() / 1000);
        } else if (value instanceof OffsetDateTime time) {
            return isSinceStart(time.toEpochSecond());
        } else if (value instanceof ZonedDateTime time) {
            return isSinceStart(time.toEpochSecond());
        }
        return value instanceof LocalDateTime time
                && isSinceStart(time.atZone(ZoneId.systemDefault()).toEpochSecond());
    }

    private static boolean isSinceStart(long epochSecond) {
        return epochSecond >= START_SECOND && epochSecond <= Instant.now().getEpochSecond();
    }
}
