package dev.rookery.internal.consensus;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link DurableEngine} needs to join its group.
 *
 * @param group identifies the group, and never changes for a directory
 * @param self its host and engine port are the only address that the engine binds
 * @param founders the group's members when this replica first started. Either they found the group, and then each has
 *     the same list, or this replica is not among them. Their addresses hold over those in the log.
 * @param maxEntryBytes the size of the largest entry that will be proposed
 * @param leaderTimeout how long a leader may be silent before it is replaced
 * @param directory the engine's own, which it creates at its first start
 * @param snapshot what the host has loaded; delivery goes on after it
 * @param minLogBytes the least that the log grows between two snapshots
 * @param credentials null for links in plain text
 */
public record DurableSettings(
        String group,
        Member self,
        List<Member> founders,
        int maxEntryBytes,
        Duration leaderTimeout,
        Path directory,
        LogPosition snapshot,
        long minLogBytes,
        @Nullable Credentials credentials) {
    public DurableSettings {
        founders = List.copyOf(founders);
    }
}
