package dev.rookery.internal.read;

import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.monitor.PeerMonitor;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A follower's permission to serve reads and backups. The {@link ServingHistory} must record the grant, and an abort
 * then waits for this replica, so a follower holds a grant only while it needs one. Each request has a new ticket,
 * which the leader logs.
 */
public final class ReadGrant {
    private final ReplicaContext context;
    private final ServingHistory serving;
    private final long instance;
    private final PeerMonitor peers;
    private long ticket;

    public ReadGrant(ReplicaContext context, ServingHistory serving, long instance, PeerMonitor peers) {
        this.context = context;
        this.serving = serving;
        this.instance = instance;
        this.peers = peers;
    }

    /** The ticket of this replica's request, or 0 if it wants no grant. */
    public long ticket() {
        return ticket;
    }

    /** Returns whether this replica has the grant, and requests the grant if it has not yet done so. */
    public boolean acquire() {
        if (ticket == 0) {
            ticket = context.environment().nonce() | 1;
            peers.announce();
        }
        return serving.ticketOf(context.self().replica()) == ticket;
    }

    public void release() {
        ticket = 0;
    }

    /** For the leader: the records that bring the log's grants in line with what the replicas want. */
    public List<LogRecord> changes() {
        Map<Integer, LogRecord.Grant> wanted = new TreeMap<>();
        serving.replicasWithGrants().stream()
                .filter(replica -> !peers.isMember(replica) || peers.isSilent(replica, 2))
                .forEach(replica -> wanted.put(replica, new LogRecord.Grant(replica, 0, 0)));
        peers.answers()
                .forEach(answer -> wanted.put(
                        answer.replica(),
                        new LogRecord.Grant(
                                answer.replica(),
                                answer.report().instance(),
                                answer.report().readTicket())));
        wanted.put(context.self().replica(), new LogRecord.Grant(context.self().replica(), instance, ticket));
        return wanted.values().stream()
                .filter(grant -> grant.ticket() != serving.ticketOf(grant.replica()))
                .map(LogRecord.class::cast)
                .toList();
    }
}
