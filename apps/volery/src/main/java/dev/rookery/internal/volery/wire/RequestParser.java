package dev.rookery.internal.volery.wire;

import static java.util.Objects.requireNonNullElse;

import dev.rookery.internal.volery.wire.Watch.Kind;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.AddWatch;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Auth;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Check;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Close;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.CountDescendants;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Create;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Delete;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.FindWatches;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.GetEphemerals;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Multi;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.MultiRead;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Read;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Refused;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Sasl;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.SetAcl;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.SetData;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Sync;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.WhoAmI;
import dev.rookery.internal.volery.wire.ZooKeeperRequest.Write;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.proto.AddWatchRequest;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.CheckVersionRequest;
import org.apache.zookeeper.proto.CheckWatchesRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetSASLRequest;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SetWatches2;
import org.apache.zookeeper.proto.SyncRequest;
import org.jspecify.annotations.Nullable;

/** Decodes requests. A missing string or list counts as an empty one. */
public final class RequestParser {
    private static final Set<Integer> IN_MULTI = Set.of(
            OpCode.CREATE,
            OpCode.CREATE2,
            OpCode.CREATE_CONTAINER,
            OpCode.CREATE_TTL,
            OpCode.DELETE,
            OpCode.SET_DATA,
            OpCode.CHECK);
    private static final Set<Integer> IN_MULTI_READ = Set.of(OpCode.GET_DATA, OpCode.GET_CHILDREN);

    private final Jute in;

    private RequestParser(byte[] body) {
        in = new Jute(body);
    }

    /** Decodes a request. Malformed or unsupported input gives {@link Refused} rather than an exception. */
    public static ZooKeeperRequest parse(int op, byte[] body) {
        try {
            ErrorCode.UNIMPLEMENTED.unless(op != OpCode.CHECK);
            return new RequestParser(body).request(op);
        } catch (ErrorCodeException e) {
            return new Refused(e.code);
        }
    }

    private ZooKeeperRequest request(int op) throws ErrorCodeException {
        return switch (op) {
            case OpCode.CREATE, OpCode.CREATE2, OpCode.CREATE_CONTAINER -> {
                CreateRequest r = in.read(new CreateRequest());
                yield new Create(
                        op == OpCode.CREATE ? op : OpCode.CREATE2,
                        text(r.getPath()),
                        r.getData(),
                        acl(r.getAcl()),
                        r.getFlags(),
                        -1);
            }
            case OpCode.CREATE_TTL -> {
                CreateTTLRequest r = in.read(new CreateTTLRequest());
                yield new Create(
                        OpCode.CREATE2, text(r.getPath()), r.getData(), acl(r.getAcl()), r.getFlags(), r.getTtl());
            }
            case OpCode.DELETE -> {
                DeleteRequest r = in.read(new DeleteRequest());
                yield new Delete(text(r.getPath()), r.getVersion());
            }
            case OpCode.SET_DATA -> {
                SetDataRequest r = in.read(new SetDataRequest());
                yield new SetData(text(r.getPath()), r.getData(), r.getVersion());
            }
            case OpCode.SET_ACL -> {
                SetACLRequest r = in.read(new SetACLRequest());
                yield new SetAcl(text(r.getPath()), acl(r.getAcl()), r.getVersion());
            }
            case OpCode.CHECK -> {
                CheckVersionRequest r = in.read(new CheckVersionRequest());
                yield new Check(text(r.getPath()), r.getVersion());
            }
            case OpCode.EXISTS, OpCode.GET_DATA, OpCode.GET_CHILDREN, OpCode.GET_CHILDREN2 -> {
                // All four have the same fields.
                GetDataRequest r = in.read(new GetDataRequest());
                yield new Read(op, text(r.getPath()), r.getWatch());
            }
            case OpCode.GET_ACL -> new Read(op, path(), false);
            case OpCode.MULTI -> new Multi(parts(Write.class, IN_MULTI));
            case OpCode.MULTI_READ -> new MultiRead(parts(Read.class, IN_MULTI_READ));
            case OpCode.GET_EPHEMERALS -> new GetEphemerals(path());
            case OpCode.GET_ALL_CHILDREN_NUMBER -> new CountDescendants(path());
            case OpCode.SYNC -> new Sync(path());
            case OpCode.ADD_WATCH -> {
                AddWatchRequest r = in.read(new AddWatchRequest());
                ErrorCode.BAD_ARGUMENTS.unless(r.getMode() == 0 || r.getMode() == 1);
                yield new AddWatch(new Watch(text(r.getPath()), r.getMode() == 0 ? Kind.PERSISTENT : Kind.RECURSIVE));
            }
            case OpCode.CHECK_WATCHES, OpCode.REMOVE_WATCHES -> {
                CheckWatchesRequest r = in.read(new CheckWatchesRequest());
                yield new FindWatches(text(r.getPath()), kinds(r.getType()), op == OpCode.REMOVE_WATCHES);
            }
            case OpCode.SET_WATCHES -> {
                var r = in.read(new org.apache.zookeeper.proto.SetWatches());
                yield restore(new SetWatches2(
                        r.getRelativeZxid(),
                        r.getDataWatches(),
                        r.getExistWatches(),
                        r.getChildWatches(),
                        List.of(),
                        List.of()));
            }
            case OpCode.SET_WATCHES2 -> restore(in.read(new SetWatches2()));
            case OpCode.AUTH -> {
                AuthPacket r = in.read(new AuthPacket());
                yield new Auth(text(r.getScheme()), requireNonNullElse(r.getAuth(), new byte[0]));
            }
            case OpCode.SASL ->
                new Sasl(requireNonNullElse(in.read(new GetSASLRequest()).getToken(), new byte[0]));
            case OpCode.WHO_AM_I -> new WhoAmI();
            case OpCode.CLOSE -> new Close();
            default -> throw new ErrorCodeException(ErrorCode.UNIMPLEMENTED);
        };
    }

    private <P extends ZooKeeperRequest> List<P> parts(Class<P> type, Set<Integer> allowed) throws ErrorCodeException {
        List<P> parts = new ArrayList<>();
        for (MultiHeader next = in.read(new MultiHeader()); !next.getDone(); next = in.read(new MultiHeader())) {
            ErrorCode.UNIMPLEMENTED.unless(allowed.contains(next.getType()));
            parts.add(type.cast(request(next.getType())));
        }
        return parts;
    }

    /** Reads a request whose only field is a path. */
    private String path() throws ErrorCodeException {
        return text(in.read(new SyncRequest()).getPath());
    }

    private static ZooKeeperRequest restore(SetWatches2 r) {
        return new ZooKeeperRequest.SetWatches(
                r.getRelativeZxid(),
                Stream.concat(watches(r.getDataWatches(), Kind.DATA), watches(r.getChildWatches(), Kind.CHILDREN))
                        .toList(),
                watches(r.getExistWatches(), Kind.DATA).toList(),
                Stream.concat(
                                watches(r.getPersistentWatches(), Kind.PERSISTENT),
                                watches(r.getPersistentRecursiveWatches(), Kind.RECURSIVE))
                        .toList());
    }

    private static Stream<Watch> watches(@Nullable List<String> paths, Kind kind) {
        return Stream.ofNullable(paths).flatMap(List::stream).map(path -> new Watch(text(path), kind));
    }

    private static Set<Kind> kinds(int watcherType) throws ErrorCodeException {
        return switch (watcherType) {
            case 1 -> EnumSet.of(Kind.CHILDREN);
            case 2 -> EnumSet.of(Kind.DATA);
            case 3 -> EnumSet.allOf(Kind.class);
            case 4 -> EnumSet.of(Kind.PERSISTENT);
            case 5 -> EnumSet.of(Kind.RECURSIVE);
            default -> throw new ErrorCodeException(ErrorCode.BAD_ARGUMENTS);
        };
    }

    private static String text(@Nullable String text) {
        return requireNonNullElse(text, "");
    }

    private static List<ACL> acl(@Nullable List<ACL> acl) {
        return requireNonNullElse(acl, List.of());
    }
}
