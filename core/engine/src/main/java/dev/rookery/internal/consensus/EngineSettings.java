package dev.rookery.internal.consensus;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an engine needs to join its group.
 *
 * @param group identifies the group; an engine talks only to members that give the same text. It never changes for a directory.
 * @param self this replica, whose host and engine port are the only address that the engine binds
 * @param initialMembers the group's members when this replica first started. Either they are the
 *     initial members, which all have the same list, or this replica is not among them. Their addresses override those in
 *     the log. For an in-memory engine they are the fixed members, in the order of their numbers.
 * @param maxEntryBytes the size of the largest entry that will be proposed
 * @param leaderTimeout how long a leader may be silent before it is replaced
 * @param directory where a {@link DurableEngine} keeps its log, and which it creates at its first start. An in-memory engine
 *     ignores this and the next two.
 * @param snapshot the position of the snapshot that the host has loaded; delivery resumes after it
 * @param minLogBytes the least that the log grows between two snapshots
 * @param credentials for mutual TLS on every link, or null for plain text
 */
public record EngineSettings(
        String group,
        Member self,
        List<Member> initialMembers,
        int maxEntryBytes,
        Duration leaderTimeout,
        @Nullable Path directory,
        LogPosition snapshot,
        long minLogBytes,
        @Nullable Credentials credentials) {
    public EngineSettings {
        initialMembers = List.copyOf(initialMembers);
    }
}
