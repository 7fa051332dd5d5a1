package dev.rookery.internal.log;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Records which replicas may have exposed the effects of which commands to clients or other partitions. The history is
 * a function of the log.
 *
 * <p>A replica replies, serves reads and sends to other partitions only while the log that it has read names it as the
 * leader, or grants it reads. The log names a replica by its <i>instance</i>: a number that is drawn at each start and
 * each snapshot installation, because the replica then forgets what it has exposed.
 */
public final class ServingHistory {
    /** Stands for whoever led before the first {@link LogRecord.Lead}, as in a log of format 1. */
    public static final long UNKNOWN = 0;

    private static final int MAX_ENDED = 256;

    public record Server(int replica, long instance) {}

    /** A former server, which may have exposed the commands below that sequence number. */
    private record Ended(Server server, long sequenceNumber) {}

    private record Grant(Server server, long ticket) {}

    private Server leader = new Server(0, UNKNOWN);

    /** The current read grants, by replica. */
    private final Map<Integer, Grant> grants = new TreeMap<>();

    private final Deque<Ended> ended = new ArrayDeque<>();

    /** Records that the server leads from the given sequence number on. */
    public void lead(Server next, long nextSequenceNumber) {
        if (!next.equals(leader)) {
            end(leader, nextSequenceNumber);
            leader = next;
        }
    }

    /** Records that the server may serve reads from now on. The ticket 0 revokes its replica's grant. */
    public void grant(Server server, long ticket, long nextSequenceNumber) {
        Grant before =
                ticket == 0 ? grants.remove(server.replica()) : grants.put(server.replica(), new Grant(server, ticket));
        if (before != null) {
            end(before.server(), nextSequenceNumber);
        }
    }

    public boolean isLeader(long instance) {
        return leader.instance() == instance;
    }

    /** Whether that instance leads, or has a grant. */
    public boolean isServing(long instance) {
        return isLeader(instance)
                || grants.values().stream().anyMatch(grant -> grant.server().instance() == instance);
    }

    /** Returns the ticket that the log last granted to the replica, or 0 if the replica has no grant. */
    public long ticketOf(int replica) {
        Grant grant = grants.get(replica);
        return grant == null ? 0 : grant.ticket();
    }

    public Set<Integer> replicasWithGrants() {
        return grants.keySet();
    }

    /** Returns every server that may have exposed the command with that sequence number, if it has run the command. */
    public List<Server> serversOf(long sequenceNumber) {
        return Stream.of(
                        Stream.of(leader),
                        grants.values().stream().map(Grant::server),
                        ended.stream()
                                .filter(past -> past.sequenceNumber() > sequenceNumber)
                                .map(Ended::server))
                .flatMap(servers -> servers)
                .distinct()
                .toList();
    }

    public void save(Encoder out) {
        write(leader, out);
        out.list(grants.values(), (grant, to) -> write(grant.server(), to).number(grant.ticket()))
                .list(ended, (past, to) -> write(past.server(), to).number(past.sequenceNumber()));
    }

    public void load(Decoder in) {
        leader = read(in);
        in.list(from -> new Grant(read(from), from.number()))
                .forEach(grant -> grants.put(grant.server().replica(), grant));
        ended.addAll(in.list(MAX_ENDED, from -> new Ended(read(from), from.number())));
    }

    private void end(Server server, long nextSequenceNumber) {
        ended.add(new Ended(server, nextSequenceNumber));
        if (ended.size() > MAX_ENDED) {
            // Merge the two oldest entries into an unknown server, which can never be shown to hold a command.
            ended.removeFirst();
            ended.addFirst(new Ended(new Server(0, UNKNOWN), ended.removeFirst().sequenceNumber()));
        }
    }

    private static Encoder write(Server server, Encoder out) {
        return out.number(server.replica()).number(server.instance());
    }

    private static Server read(Decoder in) {
        return new Server(in.integer(), in.number());
    }
}
