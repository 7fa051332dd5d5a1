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
 * Which replicas may have shown the effects of which commands to the outside. It is a function of the log.
 *
 * <p>A replica replies, serves reads and sends to other partitions only while the log that it has read names it as the leader, or
 * grants it reads. It is named by its <i>instance</i>, a number that is drawn at each start and each restore, since it forgets then
 * what it has shown.
 */
public final class ServingHistory {
    /** Stands for whoever led before the first {@link LogRecord.Lead}, as in a log of format 1. */
    public static final long UNKNOWN = 0;

    private static final int MAX_ENDED = 256;

    public record Server(int replica, long instance) {}

    /** It may have shown the commands before that place. */
    private record Ended(Server server, long place) {}

    private record Grant(Server server, long ticket) {}

    private Server leader = new Server(0, UNKNOWN);

    /** By replica. */
    private final Map<Integer, Grant> grants = new TreeMap<>();

    private final Deque<Ended> ended = new ArrayDeque<>();

    /** That server leads from the next place on. */
    public void lead(Server next, long places) {
        if (!next.equals(leader)) {
            end(leader, places);
            leader = next;
        }
    }

    /** That server may serve reads from now on; with the ticket 0, its replica may not. */
    public void grant(Server server, long ticket, long places) {
        Grant before =
                ticket == 0 ? grants.remove(server.replica()) : grants.put(server.replica(), new Grant(server, ticket));
        if (before != null) {
            end(before.server(), places);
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

    /** The one that the log last granted to that replica, or 0. */
    public long ticketOf(int replica) {
        Grant grant = grants.get(replica);
        return grant == null ? 0 : grant.ticket();
    }

    public Set<Integer> replicasWithGrants() {
        return grants.keySet();
    }

    /** All that may have shown the command at that place, had they run it. */
    public List<Server> serversOf(long place) {
        return Stream.of(
                        Stream.of(leader),
                        grants.values().stream().map(Grant::server),
                        ended.stream().filter(past -> past.place() > place).map(Ended::server))
                .flatMap(servers -> servers)
                .distinct()
                .toList();
    }

    public void save(Encoder out) {
        write(leader, out);
        out.list(grants.values(), (grant, to) -> write(grant.server(), to).number(grant.ticket()))
                .list(ended, (past, to) -> write(past.server(), to).number(past.place()));
    }

    public void load(Decoder in) {
        leader = read(in);
        in.list(from -> new Grant(read(from), from.number()))
                .forEach(grant -> grants.put(grant.server().replica(), grant));
        ended.addAll(in.list(MAX_ENDED, from -> new Ended(read(from), from.number())));
    }

    private void end(Server server, long places) {
        ended.add(new Ended(server, places));
        if (ended.size() > MAX_ENDED) {
            // The two oldest become one that nobody can answer for.
            ended.removeFirst();
            ended.addFirst(new Ended(new Server(0, UNKNOWN), ended.removeFirst().place()));
        }
    }

    private static Encoder write(Server server, Encoder out) {
        return out.number(server.replica()).number(server.instance());
    }

    private static Server read(Decoder in) {
        return new Server(in.integer(), in.number());
    }
}
