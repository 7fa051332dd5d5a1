package dev.rookery.volery;

import dev.rookery.Command;
import dev.rookery.internal.volery.tree.AdvanceClock;
import dev.rookery.internal.volery.tree.CallBatch;
import dev.rookery.internal.volery.tree.CountDescendants;
import dev.rookery.internal.volery.tree.Reply;
import dev.rookery.internal.volery.tree.RequestFootprint;
import dev.rookery.internal.volery.tree.SessionCommands;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.ErrorCodeException;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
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
 * The commands that gateways would send for a few busy sessions, some of which are left to expire. A token moves among
 * directories by multis. The invariant is that there is one token, and that each directory lists exactly the nodes that
 * exist in it.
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
        List<CallBatch.Call> creates = Stream.concat(DIRECTORIES.stream(), Stream.of(DIRECTORIES.get(0) + "/" + TOKEN))
                .map(path -> call(OpCode.CREATE, create(path, ZooKeeperRequest.Create.PERSISTENT)))
                .toList();
        return Workload.of(
                List.of(
                        new SessionCommands.Attach(LASTING_SESSION, "", LASTING_MILLIS, true),
                        batch(LASTING_SESSION, creates)),
                VoleryWorkload::draw,
                VoleryWorkload::check);
    }

    private static Command<?> draw(RandomGenerator random) {
        long brief = LASTING_SESSION + 1 + random.nextInt(BRIEF_SESSIONS);
        return switch (random.nextInt(20)) {
            case 0, 1 -> new SessionCommands.Attach(brief, "", BRIEF_MILLIS, true);
            case 2 ->
                random.nextBoolean()
                        ? new SessionCommands.Renew(brief, "")
                        : new SessionCommands.End(brief, FIRST_EPOCH);
            case 3, 4, 5 ->
                batch(brief, List.of(call(OpCode.CREATE, create(node(random), ZooKeeperRequest.Create.EPHEMERAL))));
            case 6 ->
                random.nextBoolean()
                        ? new AdvanceClock(Shards.only(Shards.of(node(random))), 0)
                        : new CountDescendants(directory(random), List.of(), 0);
            default ->
                batch(
                        LASTING_SESSION,
                        Stream.generate(() -> call(random))
                                .limit(random.nextInt(1, 4))
                                .toList());
        };
    }

    private static CallBatch.Call call(RandomGenerator random) {
        String path = node(random);
        return switch (random.nextInt(10)) {
            case 0 -> call(OpCode.CREATE2, create(path, ZooKeeperRequest.Create.PERSISTENT));
            case 1 ->
                call(
                        OpCode.CREATE_TTL,
                        new CreateTTLRequest(path, new byte[0], OPEN, ZooKeeperRequest.Create.TTL, BRIEF_MILLIS));
            case 2, 3 -> call(OpCode.DELETE, new DeleteRequest(path, ANY_VERSION));
            case 4 ->
                call(
                        OpCode.MULTI,
                        new MultiHeader(OpCode.DELETE, false, 0),
                        new DeleteRequest(directory(random) + "/" + TOKEN, ANY_VERSION),
                        new MultiHeader(OpCode.CREATE, false, 0),
                        create(directory(random) + "/" + TOKEN, ZooKeeperRequest.Create.PERSISTENT),
                        new MultiHeader(OpCode.ERROR, true, 0));
            case 5, 6 -> call(OpCode.SET_DATA, new SetDataRequest(path, new byte[random.nextInt(100)], ANY_VERSION));
            case 7 -> call(OpCode.GET_CHILDREN2, new GetChildren2Request(directory(random), false));
            default -> call(OpCode.GET_DATA, new GetDataRequest(path, false));
        };
    }

    private static void check(Workload.Caller service) {
        List<CallBatch.Call> reads = new ArrayList<>();
        for (String directory : DIRECTORIES) {
            reads.add(call(OpCode.GET_CHILDREN2, new GetChildren2Request(directory, false)));
            NAMES.forEach(name -> reads.add(call(OpCode.EXISTS, new ExistsRequest(directory + "/" + name, false))));
        }
        Iterator<Reply> replies =
                service.call(batch(LASTING_SESSION, reads)).list().iterator();
        int tokens = 0;
        for (String directory : DIRECTORIES) {
            GetChildren2Response listed = children(replies.next());
            Set<String> found = new TreeSet<>();
            for (String name : NAMES) {
                if (replies.next().code() == ErrorCode.OK) {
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
        } catch (ErrorCodeException e) {
            throw new IllegalStateException("A directory cannot be listed: " + reply.code() + ".", e);
        }
    }

    private static CallBatch batch(long session, List<CallBatch.Call> calls) {
        RequestFootprint accessed = new RequestFootprint();
        calls.forEach(call -> accessed.add(call.parse()));
        return new CallBatch(
                session, accessed.writes() ? FIRST_EPOCH : 0, List.of(), accessed.shards(session), 0, true, calls);
    }

    private static CallBatch.Call call(int op, Record... records) {
        return new CallBatch.Call(op, Jute.bytes(records));
    }

    private static CreateRequest create(String path, int mode) {
        return new CreateRequest(path, new byte[0], OPEN, mode);
    }

    private static String directory(RandomGenerator random) {
        return DIRECTORIES.get(random.nextInt(DIRECTORIES.size()));
    }

    /** A random node other than the token. */
    private static String node(RandomGenerator random) {
        return directory(random) + "/" + NAMES.get(random.nextInt(1, NAMES.size()));
    }
}
