package dev.rookery.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.codec.CborFormats;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.volery.gateway.GatewayFormats;
import dev.rookery.internal.volery.tree.AuthInfo;
import dev.rookery.internal.volery.tree.CallBatch;
import dev.rookery.internal.volery.tree.CountDescendants;
import dev.rookery.internal.volery.tree.Replies;
import dev.rookery.internal.volery.tree.RequestFootprint;
import dev.rookery.internal.volery.tree.SessionCommands;
import dev.rookery.internal.volery.tree.ShardChanges;
import dev.rookery.internal.volery.tree.Znode;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import dev.rookery.volery.Volery;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.jute.Record;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.AddWatchRequest;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.CheckVersionRequest;
import org.apache.zookeeper.proto.CheckWatchesRequest;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SetWatches;
import org.apache.zookeeper.proto.SetWatches2;
import org.apache.zookeeper.proto.SyncRequest;

/** ZooKeeper's frames, the calls in them as the tree runs them, and Volery's own codecs. */
class ZooKeeperFuzzTest extends FuzzTarget {
    private static final long SESSION = 5;
    /** A count takes a step on every shard however short it is, so many would use up what an input may allocate. */
    private static final int MAX_COUNTS = 3;

    private static final byte[] DATA = {1, 2, 3};
    private static final List<AuthInfo> IDENTITIES =
            List.of(AuthInfo.ANYONE, new AuthInfo(AuthInfo.IP, "127.0.0.1"), new AuthInfo(AuthInfo.DIGEST, "u:h"));

    private static final List<ACL> ACLS = List.of(
            new ACL(31, new Id("auth", "")),
            new ACL(1, new Id("world", "anyone")),
            new ACL(2, new Id("digest", "u:x")),
            new ACL(2, new Id("sasl", "u/host@REALM")),
            new ACL(2, new Id("x509", "CN=u")),
            new ACL(4, new Id("ip", "127.0.0.0/8")),
            new ACL(8, new Id("ip", "::1/64")));

    private final CommandExecutor executor =
            new CommandExecutor(new Volery(), new SizeLimits(Volery.MAX_COMMAND_BYTES));

    @Override
    List<FuzzedParser<?>> parsers() {
        List<List<ByteSlice>> stories = new ArrayList<>(stories());
        stories.add(stories.stream().flatMap(List::stream).toList());
        ByteSlice connect = ByteSlice.of(Jute.bytes(new ConnectRequest(0, 1, 4000, 0, new byte[16], false)));
        ObjectStore store = new ObjectStore();
        List<Event> events = new ArrayList<>();
        List<Replies> replies = run(stories.get(0), store, events);
        List<ByteSlice> nodes = new ArrayList<>();
        store.reader().forEach((key, name, encoded) -> {
            Decoder in = new Decoder(encoded);
            if (in.text().equals(TypeCodec.stored(Znode.class).name())) {
                nodes.add(in.rest().copy());
            }
        });
        TypeCodec batches = CommandType.of(CallBatch.class).command();
        TypeCodec results = CommandType.of(CallBatch.class).result();
        return List.of(
                GatewayFormats.streams(connect, stories.get(0)),
                FuzzedParser.total(
                        "calls",
                        input -> run(Inputs.split(input), new ObjectStore(), new ArrayList<>()),
                        stories.stream().map(story -> Inputs.join(story.stream()))),
                CborFormats.of(
                        batches,
                        Stream.of(batches.encode(
                                batch(1, List.of(call(stories.get(0).get(0))))))),
                CborFormats.of(results, replies.stream().map(results::encode)),
                CborFormats.of(TypeCodec.stored(Znode.class), nodes.stream()),
                CborFormats.of(
                        TypeCodec.event(ShardChanges.class), events.stream().map(event -> {
                            Decoder named = new Decoder(event.encoded());
                            named.text();
                            return named.rest();
                        })));
    }

    /** Each call must get a reply, if only an error code. A part is an operation's code in one byte, and its body. */
    private List<Replies> run(List<ByteSlice> parts, ObjectStore store, List<Event> events) {
        long epoch = execute(new SessionCommands.Attach(SESSION, "secret", 4000, true), store, events);
        List<Replies> all = new ArrayList<>();
        int counts = 0;
        for (ByteSlice part : parts) {
            CallBatch.Call call = call(part);
            ZooKeeperRequest request = call.parse();
            if (request instanceof ZooKeeperRequest.CountDescendants count) {
                if (++counts <= MAX_COUNTS) {
                    all.add(execute(new CountDescendants(count.path(), IDENTITIES, 0), store, events));
                }
            } else if (!(request instanceof ZooKeeperRequest.Local)) {
                all.add(execute(batch(epoch, List.of(call)), store, events));
            }
        }
        assertThat(all).allMatch(replies -> replies.list().size() == 1);
        return all;
    }

    private <R> R execute(Command<R> command, ObjectStore store, List<Event> events) {
        CommandType type = CommandType.of(command.getClass());

        Envelope envelope = type.envelope(command);
        while (true) {
            Invocation invocation = new Invocation(envelope, 0, 0, Invocation.NO_CALLER);
            List<LocalView> used = new ArrayList<>();
            Supplier<TransactionView> views = () -> {
                used.add(new LocalView(store));
                return used.get(used.size() - 1);
            };
            Outcome outcome = type.executionKind() == CommandType.ExecutionKind.ATOMIC
                    ? executor.execute(invocation, views.get())
                    : executor.steps().execute(invocation, key -> true, key -> true, store.reader(), views);
            for (LocalView view : used) {
                view.commit();
                events.addAll(view.events());
            }
            if (outcome.kind() != Outcome.Kind.NEEDS) {
                return type.resultOf(command, outcome);
            }
            envelope = envelope.widen(outcome.needed());
        }
    }

    /** With the shards that a gateway would give it. */
    private static CallBatch batch(long epoch, List<CallBatch.Call> calls) {
        RequestFootprint reach = new RequestFootprint();
        calls.forEach(call -> reach.add(call.parse()));
        return new CallBatch(SESSION, epoch, IDENTITIES, reach.shards(SESSION), 0, true, calls);
    }

    private static CallBatch.Call call(ByteSlice part) {
        byte[] bytes = Arrays.copyOf(part.toArray(), Math.max(1, part.length()));
        return new CallBatch.Call(bytes[0], Arrays.copyOfRange(bytes, 1, bytes.length));
    }

    private static List<List<ByteSlice>> stories() {
        ByteSlice create = part(OpCode.CREATE, new CreateRequest("/a", DATA, ACLS, 0));
        Record end = new MultiHeader(-1, true, -1);
        List<String> paths = List.of("/a", "/b");
        return List.of(
                List.of(
                        create,
                        part(OpCode.GET_DATA, new GetDataRequest("/a", true)),
                        part(OpCode.SET_DATA, new SetDataRequest("/a", null, 0)),
                        part(OpCode.SET_WATCHES2, new SetWatches2(0, paths, paths, paths, paths, paths))),
                List.of(
                        create,
                        part(OpCode.CREATE2, new CreateRequest("/a/e", null, ACLS, 3)),
                        part(OpCode.GET_EPHEMERALS, new SyncRequest("/")),
                        part(OpCode.GET_CHILDREN2, new GetDataRequest("/a", false)),
                        part(OpCode.GET_ALL_CHILDREN_NUMBER, new SyncRequest("/")),
                        part(OpCode.DELETE, new DeleteRequest("/a/e0000000000", -1))),
                List.of(
                        part(OpCode.CREATE_TTL, new CreateTTLRequest("/t", DATA, ACLS, 5, 1000)),
                        part(OpCode.SET_ACL, new SetACLRequest("/t", ACLS.subList(1, 4), 0)),
                        part(OpCode.GET_ACL, new SyncRequest("/t")),
                        part(OpCode.ADD_WATCH, new AddWatchRequest("/t", 1)),
                        part(OpCode.REMOVE_WATCHES, new CheckWatchesRequest("/t", 3)),
                        part(OpCode.AUTH, new AuthPacket(0, "digest", DATA))),
                List.of(
                        part(
                                OpCode.MULTI,
                                new MultiHeader(OpCode.CREATE_CONTAINER, false, -1),
                                new CreateRequest("/c", DATA, ACLS.subList(0, 1), 4),
                                new MultiHeader(OpCode.CHECK, false, -1),
                                new CheckVersionRequest("/c", 0),
                                end),
                        part(
                                OpCode.MULTI_READ,
                                new MultiHeader(OpCode.GET_DATA, false, -1),
                                new GetDataRequest("/c", true),
                                end),
                        part(OpCode.SET_WATCHES, new SetWatches(9, paths, List.of(), paths))));
    }

    private static ByteSlice part(int op, Record... records) {
        return FuzzedParser.written(out -> out.octet(op).raw(ByteSlice.of(Jute.bytes(records))));
    }
}
