package dev.rookery.internal.replica;

import dev.rookery.Node;
import dev.rookery.internal.config.Names;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Poll;
import dev.rookery.internal.wire.Text;
import dev.rookery.internal.wire.Upkeep;
import org.jspecify.annotations.Nullable;

/** What each kind of certificate may do. Whatever is not listed is for replicas alone. */
final class Access {
    private Access() {}

    /** Why {@code self} does not serve this caller for this purpose, or null. */
    static @Nullable String refusal(Peer peer, Frame purpose, Node self) {
        boolean allowed = switch (peer.role()) {
            case UNKNOWN -> true;
            case REPLICA -> speaksFor(purpose, NodeName.parse(peer.name()).partition(), self);
            case ADMIN -> isForClients(purpose) || isForAdmins(purpose);
            case CLIENT -> isForClients(purpose) && !(self.partition() == Node.ORACLE && carriesCommands(purpose));
        };
        return allowed ? null : denial(peer);
    }

    /** Why a command of that type does not run for this caller, or null. */
    static @Nullable String refusal(Peer peer, String commandType) {
        boolean allowed = switch (peer.role()) {
            case UNKNOWN, REPLICA -> true;
            case ADMIN -> !Service.isSteering(commandType);
            case CLIENT -> !Service.isUpkeep(commandType) || commandType.equals(Service.SUBSCRIBE);
        };
        return allowed ? null : denial(peer);
    }

    static boolean carriesCommands(Frame purpose) {
        return purpose instanceof Frame.Attach || purpose instanceof Frame.Reads;
    }

    /** A replica speaks for its own partition only. */
    private static boolean speaksFor(Frame purpose, int partition, Node self) {
        if (purpose instanceof Frame.Join join) {
            return join.partition() == partition;
        } else if (purpose instanceof Frame.Introduce introduce) {
            return introduce.partition() == partition;
        }
        return !(purpose instanceof Poll.Ask) || partition == self.partition();
    }

    private static boolean isForClients(Frame purpose) {
        return carriesCommands(purpose)
                || purpose instanceof Upkeep.AskStatus
                || purpose instanceof Upkeep.AskPartitions;
    }

    private static boolean isForAdmins(Frame purpose) {
        return purpose instanceof Upkeep.AskStanding
                || purpose instanceof Upkeep.AskBackup
                || purpose instanceof Upkeep.ChangeMembers
                || purpose instanceof Upkeep.HandOver
                || purpose instanceof Upkeep.SaveSnapshot;
    }

    private static String denial(Peer peer) {
        return "The " + Names.of(peer.role()) + " certificate of " + Text.quote(peer.name()) + " does not allow this"
                + (peer.role() == Peer.Role.CLIENT ? "; to operate the cluster, use an admin's." : ".");
    }
}
