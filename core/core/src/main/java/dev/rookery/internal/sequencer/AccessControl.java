package dev.rookery.internal.sequencer;

import dev.rookery.Node;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.util.MessageText;
import org.jspecify.annotations.Nullable;

/** Decides what each role of certificate may do. Only replicas may do what is not listed here. */
public final class AccessControl {
    private AccessControl() {}

    /** Returns why {@code self} refuses this caller's opening frame, or null if the frame is allowed. */
    public static @Nullable String refusal(PeerIdentity peer, Frame purpose, Node self) {
        boolean allowed = switch (peer.role()) {
            case UNKNOWN -> true;
            case REPLICA ->
                isAllowedForReplica(purpose, NodeName.parse(peer.name()).partition(), self);
            case PROXY -> false;
            case ADMIN -> isForClients(purpose) || isForAdmins(purpose);
            case CLIENT -> isForClients(purpose) && !(self.partition() == Node.ORACLE && carriesCommands(purpose));
        };
        return allowed ? null : denial(peer);
    }

    /** Why this caller may not send a command of that type, or null. The type is null for a command of the service. */
    static @Nullable String refusal(PeerIdentity peer, @Nullable SystemCommand type) {
        boolean allowed = switch (peer.role()) {
            case UNKNOWN, REPLICA -> true;
            case PROXY -> false;
            case ADMIN -> !(type instanceof SystemCommand.Placement) || type == SystemCommand.Placement.LOCATE;
            case CLIENT ->
                type == null
                        || type == SystemCommand.Subscription.SUBSCRIBE
                        || type == SystemCommand.Placement.LOCATE
                        || type instanceof SystemCommand.OfSeries;
        };
        return allowed ? null : denial(peer);
    }

    /** Why this caller may not act for clients, or null. */
    public static @Nullable String refusalToActForClients(PeerIdentity peer) {
        return peer.role() == PeerIdentity.Role.PROXY || peer.role() == PeerIdentity.Role.REPLICA
                ? null
                : "Only a certificate of the role proxy or replica may act for clients.";
    }

    /** The part of the status that this caller may see. */
    public static ReplicaStatus visibleTo(PeerIdentity peer, ReplicaStatus status) {
        return peer.role() == PeerIdentity.Role.CLIENT ? status.forClient() : status;
    }

    public static boolean carriesCommands(Frame purpose) {
        return purpose instanceof Frame.Attach || purpose instanceof Frame.Reads;
    }

    /** A replica may act only for its own partition. */
    private static boolean isAllowedForReplica(Frame purpose, int partition, Node self) {
        if (purpose instanceof Frame.Join join) {
            return join.partition() == partition;
        } else if (purpose instanceof Frame.Introduce introduce) {
            return introduce.partition() == partition;
        }
        return !(purpose instanceof PollFrame.Ask) || partition == self.partition();
    }

    private static boolean isForClients(Frame purpose) {
        return carriesCommands(purpose)
                || purpose instanceof AdminFrame.AskStatus
                || purpose instanceof AdminFrame.AskSchema
                || purpose instanceof AdminFrame.AskPartitions;
    }

    private static boolean isForAdmins(Frame purpose) {
        return purpose instanceof AdminFrame.AskBackup
                || purpose instanceof AdminFrame.AskResize
                || purpose instanceof AdminFrame.ChangeMembers
                || purpose instanceof AdminFrame.TransferLeadership
                || purpose instanceof AdminFrame.SaveSnapshot;
    }

    private static String denial(PeerIdentity peer) {
        return "The " + EnumNames.of(peer.role()) + " certificate of " + MessageText.quote(peer.name())
                + " does not allow this"
                + (peer.role() == PeerIdentity.Role.CLIENT ? "; to operate the cluster, use an admin's." : ".");
    }
}
