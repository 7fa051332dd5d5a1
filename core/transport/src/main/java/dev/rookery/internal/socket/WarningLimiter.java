package dev.rookery.internal.socket;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Keeps a misconfigured peer that reconnects again and again from filling the log. Not thread-safe. */
final class WarningLimiter {
    private static final long REPEAT_MILLIS = TimeUnit.MINUTES.toMillis(5);
    private static final int MAX_CAUSES = 16;

    private final Map<String, Long> loggedAtMillis = new HashMap<>();

    /** Whether to log this cause now. In any five minutes, each cause is logged once, and at most sixteen causes are. */
    boolean allows(String cause, long monotonicMillis) {
        loggedAtMillis.values().removeIf(atMillis -> monotonicMillis - atMillis >= REPEAT_MILLIS);
        return loggedAtMillis.size() < MAX_CAUSES && loggedAtMillis.putIfAbsent(cause, monotonicMillis) == null;
    }
}
