package dev.rookery.internal.connection;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.util.MessageText;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Refuses callers that have another cluster, protocol version or settings. */
public final class Handshake {
    private Handshake() {}

    /** Why {@code self} refuses this caller, or null. */
    public static @Nullable String refusal(Frame.Hello hello, ClusterConfig config, Node self) {
        String where = "The node at " + self.host() + ":" + self.port();
        if (hello.version() != Frame.VERSION) {
            return where + " speaks version " + Frame.VERSION + " of the protocol, not " + hello.version()
                    + "; use matching releases.";
        }
        String advice = "; use the same settings on both sides.";
        if (!hello.cluster().equals(config.name())) {
            return where + " belongs to the cluster " + MessageText.quote(config.name()) + ", not "
                    + MessageText.quote(hello.cluster()) + advice;
        }
        if (hello.partitions() != config.initialPartitions()) {
            return where + " counts " + SharedSettings.describePartitions(config) + ", not " + hello.partitions()
                    + "; use the same settings on both sides, with initial-partitions if they list added ones.";
        }
        if (!hello.node().equals(self.name())) {
            return where + " is " + self.name() + ", not " + MessageText.quote(hello.node()) + advice;
        }
        return null;
    }

    /** The names of a partition's initial members. They must all have the same list. */
    public static String initialMembers(ClusterConfig config, int partition) {
        return config.nodes(partition).stream().map(Node::name).collect(Collectors.joining(", "));
    }

    /** Why {@code self} refuses this partition's leader, or null. */
    public static @Nullable String refusal(Frame.Join join, ClusterConfig config, Node self) {
        String unknown = refusal(join.partition(), config, self);
        if (unknown != null) {
            return unknown;
        }
        String settings = SharedSettings.describe(config);
        return join.settings().equals(settings)
                ? null
                : self.name() + " is set to " + settings + ", not "
                        + MessageText.line(MessageText.truncate(join.settings(), 300))
                        + "; use the same settings on both sides.";
    }

    /** Why {@code self} does not accept connections from that partition, or null. */
    public static @Nullable String refusal(int partition, ClusterConfig config, Node self) {
        boolean known =
                AddressBook.mayResize(config) || !config.nodes(partition).isEmpty();
        return known && partition != self.partition() && self.partition() != Node.ORACLE
                ? null
                : self.name() + " has no other partition " + partition + ".";
    }
}
