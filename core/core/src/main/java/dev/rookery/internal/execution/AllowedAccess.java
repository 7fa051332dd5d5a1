package dev.rookery.internal.execution;

import dev.rookery.internal.protocol.Envelope;
import dev.rookery.scheduling.Footprint;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a handler may read and write: its footprint, and what it has been granted since. An exclusive command
 * too reaches only the keys that it has named, so a handler breaks the same rules with and without contention.
 */
final class AllowedAccess {
    private Footprint footprint;

    /** Sets, since a handler may name its keys one by one, and a footprint is copied whenever it grows. */
    private Set<Footprint.Entry> granted = Set.of();

    private Set<String> grantedWrittenKeys = Set.of();
    private long grantedBytes;

    AllowedAccess(Footprint footprint) {
        this.footprint = footprint;
    }

    /** As {@link Footprint#allows}. */
    boolean allows(String key, @Nullable String name, boolean write) {
        return footprint.allows(key, name, write)
                || isGranted(key, null, write)
                || (name != null && isGranted(key, name, write));
    }

    boolean allowsAll(Footprint more) {
        if (more.coversEverything()) {
            return footprint.coversEverything() && (more.isReadOnly() || !footprint.isReadOnly());
        }
        for (Footprint.Entry entry : more.entries()) {
            if (!allows(entry.key(), entry.name(), entry.writes())) {
                return false;
            }
        }
        return true;
    }

    boolean allowsAnyWriteUnder(String key) {
        return footprint.allows(key, null, true)
                || grantedWrittenKeys.contains(key)
                || footprint.entries().stream()
                        .anyMatch(entry -> entry.writes() && entry.key().equals(key));
    }

    /** Allows more. Returns about how many bytes all grants so far would add to the command. */
    long grant(Footprint more) {
        if (more.coversEverything()) {
            footprint = footprint.and(more);
        } else if (granted.isEmpty()) {
            granted = new HashSet<>();
            grantedWrittenKeys = new HashSet<>();
        }
        for (Footprint.Entry entry : more.entries()) {
            if (!allows(entry.key(), entry.name(), entry.writes())) {
                granted.add(entry);
                grantedBytes += Envelope.sizeOf(entry);
                if (entry.writes()) {
                    grantedWrittenKeys.add(entry.key());
                }
            }
        }
        return grantedBytes;
    }

    private boolean isGranted(String key, @Nullable String name, boolean write) {
        return !granted.isEmpty()
                && (granted.contains(new Footprint.Entry(key, name, true))
                        || (!write && granted.contains(new Footprint.Entry(key, name, false))));
    }
}
