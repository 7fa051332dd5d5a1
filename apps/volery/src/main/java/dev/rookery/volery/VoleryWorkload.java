package dev.rookery.volery;

import dev.rookery.Command;
import dev.rookery.internal.volery.tree.Advance;
import dev.rookery.internal.volery.tree.Batch;
import dev.rookery.internal.volery.tree.Descendants;
import dev.rookery.internal.volery.tree.Reach;
import dev.rookery.internal.volery.tree.Reply;
import dev.rookery.internal.volery.tree.Sessions;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.Code;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.Op;
import dev.rookery.internal.volery.wire.Refusal;
import dev.rookery.internal.volery.wire.Request;
import dev.rookery.testkit.Workload;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.apache.jute.Record;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.ExistsRequest;
import org.apache.zookeeper.proto.GetChildren2Request;
import org.apache.zookeeper.proto.GetChildren2Response;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.SetDataRequest;

/**
 * What gateways would send for a few busy sessions, some of which are left to expire. A token moves among directories by multis. The
 * invariant is that there is one token, and that each directory lists exactly the nodes that exist in it.
 */
public final class VoleryWorkload {
    private static final List<String> DIRECTORIES = List.of("/east", "/north", "/south", "/west");
    private static final String TOKEN = "token";
    private static final List<String> NAMES = List.of(TOKEN, "a", "b", "c", "d");
    private static final List<ACL> OPEN = List.of(new ACL(31, new Id("world", "anyone")));
    private static final int ANY_VERSION = -1;
    private static final long FIRST_EPOCH = 1;

    private static final long LASTING_SESSION = 1;
    private static final int LASTING_MILLIS = Integer.MAX_VALUE;
    private static final int BRIEF_SESSIONS = 4;
    private static final int BRIEF_MILLIS = 200;

    private VoleryWorkload() {}

    public static Workload create() {
        List<Batch.Call> creates = Stream.concat(DIRECTORIES.stream(), Stream.of(DIRECTORIES.get(0) + "/" + TOKEN))
                .map(path -> call(Op.CREATE, create(path, Request.Create.PERSISTENT)))
                .toList();
        return Workload.of(
                List.of(
                        new Sessions.Attach(LASTING_SESSION, "", LASTING_MILLIS, true),
                        batch(LASTING_SESSION, creates)),
                VoleryWorkload::draw,
                VoleryWorkload::check);
    }

    private static Command<?> draw(RandomGenerator random) {
        long brief = LASTING_SESSION + 1 + random.nextInt(BRIEF_SESSIONS);
        return switch (random.nextInt(20)) {
            case 0, 1 -> new Sessions.Attach(brief, "", BRIEF_MILLIS, true);
            case 2 -> random.nextBoolean() ? new Sessions.Renew(brief, "") : new Sessions.End(brief, FIRST_EPOCH);
            case 3, 4, 5 -> batch(brief, List.of(call(Op.CREATE, create(node(random), Request.Create.EPHEMERAL))));
            case 6 ->
                random.nextBoolean()
                        ? new Advance(Shards.only(Shards.of(node(random))), 0)
                        : new Descendants(directory(random), List.of(), 0);
            default ->
                batch(
                        LASTING_SESSION,
                        Stream.generate(() -> call(random))
                                .limit(random.nextInt(1, 4))
                                .toList());
        };
    }

    private static Batch.Call call(RandomGenerator random) {
        String path = node(random);
        return switch (random.nextInt(10)) {
            case 0 -> call(Op.CREATE2, create(path, Request.Create.PERSISTENT));
            case 1 ->
                call(Op.CREATE_TTL, new CreateTTLRequest(path, new byte[0], OPEN, Request.Create.TTL, BRIEF_MILLIS));
            case 2, 3 -> call(Op.DELETE, new DeleteRequest(path, ANY_VERSION));
            case 4 ->
                call(
                        Op.MULTI,
                        new MultiHeader(Op.DELETE, false, 0),
                        new DeleteRequest(directory(random) + "/" + TOKEN, ANY_VERSION),
                        new MultiHeader(Op.CREATE, false, 0),
                        create(directory(random) + "/" + TOKEN, Request.Create.PERSISTENT),
                        new MultiHeader(Op.ERROR, true, 0));
            case 5, 6 -> call(Op.SET_DATA, new SetDataRequest(path, new byte[random.nextInt(100)], ANY_VERSION));
            case 7 -> call(Op.GET_CHILDREN2, new GetChildren2Request(directory(random), false));
            default -> call(Op.GET_DATA, new GetDataRequest(path, false));
        };
    }

    private static void check(Workload.Caller service) {
        List<Batch.Call> reads = new ArrayList<>();
        for (String directory : DIRECTORIES) {
            reads.add(call(Op.GET_CHILDREN2, new GetChildren2Request(directory, false)));
            NAMES.forEach(name -> reads.add(call(Op.EXISTS, new ExistsRequest(directory + "/" + name, false))));
        }
        Iterator<Reply> replies =
                service.call(batch(LASTING_SESSION, reads)).list().iterator();
        int tokens = 0;
        for (String directory : DIRECTORIES) {
            GetChildren2Response listed = children(replies.next());
            Set<String> found = new TreeSet<>();
            for (String name : NAMES) {
                if (replies.next().code() == Code.OK) {
                    found.add(name);
                }
            }
            if (!found.equals(Set.copyOf(listed.getChildren()))
                    || found.size() != listed.getStat().getNumChildren()) {
                throw new IllegalStateException(directory + " holds " + found + ", but lists " + listed.getChildren()
                        + " and counts " + listed.getStat().getNumChildren() + ".");
            }
            tokens += found.contains(TOKEN) ? 1 : 0;
        }
        if (tokens != 1) {
            throw new IllegalStateException("There are " + tokens + " tokens.");
        }
    }

    private static GetChildren2Response children(Reply reply) {
        try {
            return new Jute(reply.body()).read(new GetChildren2Response());
        } catch (Refusal e) {
            throw new IllegalStateException("A directory cannot be listed: " + reply.code() + ".", e);
        }
    }

    private static Batch batch(long session, List<Batch.Call> calls) {
        Reach reach = new Reach();
        calls.forEach(call -> reach.add(call.parse()));
        return new Batch(session, reach.writes() ? FIRST_EPOCH : 0, List.of(), reach.shards(session), 0, true, calls);
    }

    private static Batch.Call call(int op, Record... records) {
        return new Batch.Call(op, Jute.bytes(records));
    }

    private static CreateRequest create(String path, int mode) {
        return new CreateRequest(path, new byte[0], OPEN, mode);
    }

    private static String directory(RandomGenerator random) {
        return DIRECTORIES.get(random.nextInt(DIRECTORIES.size()));
    }

    /** Any but the token. */
    private static String node(RandomGenerator random) {
        return directory(random) + "/" + NAMES.get(random.nextInt(1, NAMES.size()));
    }
}
