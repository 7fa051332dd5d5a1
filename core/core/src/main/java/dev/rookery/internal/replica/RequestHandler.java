package dev.rookery.internal.replica;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.connection.Handshake;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.leader.LeaderState;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.sequencer.AccessControl;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves a replica's incoming connections. It checks the handshake and the caller's permissions, and passes the
 * connection to the component that serves its request. For the event loop only.
 */
final class RequestHandler {
    private static final int MAX_CONNECTIONS = 8192;

    private final Replica replica;
    private final ReplicaContext context;
    private final Membership membership;
    private final PeerMonitor peers;
    private final @Nullable ByzantineFrontEnd frontEnd;
    private final AdminRequestHandler admin;
    private int connections;

    RequestHandler(
            Replica replica,
            ReplicaContext context,
            Membership membership,
            PeerMonitor peers,
            @Nullable ByzantineFrontEnd frontEnd) {
        this.replica = replica;
        this.context = context;
        this.membership = membership;
        this.peers = peers;
        this.frontEnd = frontEnd;
        this.admin = new AdminRequestHandler(replica, context, membership);
    }

    int connections() {
        return connections;
    }

    Link.Listener accept(Link link) {
        return Connection.answer(context.loop(), context.config(), link, connection -> {
            connections++;
            connection.onEnd(() -> connections--);
            connection.listen(hello -> handshake(connection, hello));
            if (connections > MAX_CONNECTIONS) {
                connection.close();
            }
        });
    }

    private void handshake(Connection connection, Frame frame) {
        if (frame instanceof AdminFrame.ActFor proxied) {
            actFor(connection, proxied.client());
            return;
        }
        if (!(frame instanceof Frame.Hello hello)) {
            throw MalformedException.unexpected(frame);
        }
        String refusal = Handshake.refusal(hello, context.config(), context.self());
        if (refusal == null) {
            connection.adoptHeartbeatInterval(hello);
            connection.listen(request -> admit(connection, request));
        } else {
            connection.finish(new Frame.Refused(refusal));
        }
    }

    /** The connection is then a client's, so it cannot change its name again. */
    private void actFor(Connection connection, String client) {
        if (client.isEmpty() || client.length() > PeerIdentity.MAX_NAME_CHARS) {
            throw new MalformedException("it acts for a client without a valid name");
        }
        String denial = frontEnd == null
                ? AccessControl.refusalToActForClients(connection.peer())
                : "In Byzantine mode nobody may act for a client.";
        if (denial == null) {
            connection.setPeer(new PeerIdentity(PeerIdentity.Role.CLIENT, client));
        } else {
            connection.finish(new Frame.Refused(denial));
        }
    }

    /** Serves the request, unless the caller may not make it or the partition may not serve it. */
    private void admit(Connection connection, Frame request) {
        connection.listen(frame -> {
            throw MalformedException.unexpected(frame);
        });
        if (frontEnd != null && frontEnd.tryServe(connection, request)) {
            return;
        }
        String denial = request instanceof ByzantineFrame
                ? "The cluster is not in Byzantine mode; use the same settings on both sides."
                : AccessControl.refusal(connection.peer(), request, context.self());
        boolean forCommands = AccessControl.carriesCommands(request);
        ReplicatedState state = replica.state();
        String retirement = membership.retirementReason(state.placement());
        if (denial == null && forCommands) {
            denial = replica.oracleSurvey.refusal(state);
        }
        if (denial != null) {
            connection.finish(new Frame.Refused(denial));
        } else if (forCommands && membership.awaitsLayout(state.placement())) {
            connection.finish(new Frame.Redirect(EngineListener.NO_LEADER));
        } else if (forCommands && !retirement.isEmpty()) {
            membership.subscribe(connection);
            connection.finish(new Frame.Refused(retirement));
        } else if ((forCommands || request instanceof Frame.Join || request instanceof AdminFrame.AskResize)
                && !state.identity().isConfirmed()) {
            membership.subscribe(connection);
            String refusal = state.identity().refusal();
            connection.finish(refusal.isEmpty() ? redirection() : new Frame.Refused(refusal));
        } else {
            serve(connection, request);
        }
    }

    private void serve(Connection connection, Frame request) {
        if (request instanceof Frame.Introduce introduce) {
            ifEstablished(
                    connection,
                    Handshake.refusal(introduce.partition(), context.config(), context.self()),
                    leaderState -> leaderState.serve(connection, introduce));
        } else if (request instanceof PollFrame.Ask ask && frontEnd == null) {
            peers.serve(connection, ask);
        } else if (request instanceof Frame.Attach attach) {
            ifLeading(connection, leaderState -> leaderState.serve(connection, attach));
        } else if (request instanceof Frame.Join join) {
            ifEstablished(connection, refusal(join), leaderState -> leaderState.serve(connection, join));
        } else if (request instanceof AdminFrame.AskResize ask) {
            ResizeOrder order = ResizeOrder.read(new Decoder(ask.order()));
            ifEstablished(connection, null, leaderState -> leaderState.serve(connection, order));
        } else if (request instanceof Frame.Reads reads) {
            serveReads(connection, reads);
        } else {
            admin.serve(connection, request);
        }
    }

    private void serveReads(Connection connection, Frame.Reads request) {
        membership.subscribe(connection);
        PartitionState partition = replica.partition();
        if (!replica.isRestoring() && partition.reads != null && partition.gate.serves(request, replica.leader())) {
            partition.reads.serve(connection, request);
        } else {
            connection.finish(redirection());
        }
    }

    private void ifLeading(Connection connection, Consumer<LeaderState> action) {
        membership.subscribe(connection);
        LeaderState leaderState = replica.partition().leaderState();
        if (leaderState == null || !replica.isConfirmed()) {
            connection.finish(redirection());
        } else {
            action.accept(leaderState);
        }
    }

    private void ifEstablished(Connection connection, @Nullable String refusal, Consumer<LeaderState> action) {
        if (refusal != null) {
            connection.finish(new Frame.Refused(refusal));
            return;
        }
        ifLeading(connection, leaderState -> {
            if (leaderState.isEstablished()) {
                action.accept(leaderState);
            } else {
                connection.finish(redirection());
            }
        });
    }

    private @Nullable String refusal(Frame.Join join) {
        long known = replica.state().identity().idOf(join.partition());
        // A partition introduces itself before it is added. But one that waits to be added learns who has joined since
        // its
        // own start only from the placement, which such a member may be the one to bring.
        boolean waitsToBeAdded =
                replica.state().placement().layout().isNew(context.self().partition());
        if (known == PartitionIdentity.NONE
                && !waitsToBeAdded
                && context.book().layout().isNew(join.partition())) {
            return context.self().name() + " has no other partition " + join.partition() + ".";
        }
        return known == PartitionIdentity.NONE || known == join.identity()
                ? Handshake.refusal(join, context.config(), context.self())
                : context.self().name() + " knows another log of partition " + join.partition()
                        + "; one of the two partitions has started without its data.";
    }

    private Frame redirection() {
        return new Frame.Redirect(replica.follows() ? replica.leader() : EngineListener.NO_LEADER);
    }
}
