package dev.rookery.internal.consensus;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an engine needs to join its group.
 *
 * @param group identifies the group; an engine talks only to members that give the same text
 * @param self this replica's index in {@code members}
 * @param members where each replica's engine listens, which is the only address that it binds
 * @param maxEntryBytes the size of the largest entry that will be proposed
 * @param leaderTimeout how long a leader may be silent before it is replaced
 * @param credentials for mutual TLS on every link, or null for plain text
 */
public record EngineSettings(
        String group,
        int self,
        List<InetSocketAddress> members,
        int maxEntryBytes,
        Duration leaderTimeout,
        @Nullable Credentials credentials) {
    public EngineSettings {
        members = List.copyOf(members);
    }

    /** In plain text. */
    public EngineSettings(
            String group, int self, List<InetSocketAddress> members, int maxEntryBytes, Duration leaderTimeout) {
        this(group, self, members, maxEntryBytes, leaderTimeout, null);
    }
}
