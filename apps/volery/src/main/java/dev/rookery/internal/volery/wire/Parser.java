package dev.rookery.internal.volery.wire;

import static java.util.Objects.requireNonNullElse;

import dev.rookery.internal.volery.wire.Request.AddWatch;
import dev.rookery.internal.volery.wire.Request.Auth;
import dev.rookery.internal.volery.wire.Request.Check;
import dev.rookery.internal.volery.wire.Request.Close;
import dev.rookery.internal.volery.wire.Request.CountDescendants;
import dev.rookery.internal.volery.wire.Request.Create;
import dev.rookery.internal.volery.wire.Request.Delete;
import dev.rookery.internal.volery.wire.Request.FindWatches;
import dev.rookery.internal.volery.wire.Request.GetEphemerals;
import dev.rookery.internal.volery.wire.Request.Multi;
import dev.rookery.internal.volery.wire.Request.MultiRead;
import dev.rookery.internal.volery.wire.Request.Read;
import dev.rookery.internal.volery.wire.Request.Refused;
import dev.rookery.internal.volery.wire.Request.SetAcl;
import dev.rookery.internal.volery.wire.Request.SetData;
import dev.rookery.internal.volery.wire.Request.Sync;
import dev.rookery.internal.volery.wire.Request.WhoAmI;
import dev.rookery.internal.volery.wire.Request.Write;
import dev.rookery.internal.volery.wire.Watch.Kind;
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
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SetWatches2;
import org.apache.zookeeper.proto.SyncRequest;
import org.jspecify.annotations.Nullable;

/** Decodes requests. A missing string or list counts as an empty one. */
public final class Parser {
    private static final Set<Integer> IN_MULTI =
            Set.of(Op.CREATE, Op.CREATE2, Op.CREATE_CONTAINER, Op.CREATE_TTL, Op.DELETE, Op.SET_DATA, Op.CHECK);
    private static final Set<Integer> IN_MULTI_READ = Set.of(Op.GET_DATA, Op.GET_CHILDREN);

    private final Jute in;

    private Parser(byte[] body) {
        in = new Jute(body);
    }

    /** Any bytes give a request, if only a {@link Refused} one. */
    public static Request parse(int op, byte[] body) {
        try {
            Code.UNIMPLEMENTED.unless(op != Op.CHECK);
            return new Parser(body).request(op);
        } catch (Refusal e) {
            return new Refused(e.code);
        }
    }

    private Request request(int op) throws Refusal {
        return switch (op) {
            case Op.CREATE, Op.CREATE2, Op.CREATE_CONTAINER -> {
                CreateRequest r = in.read(new CreateRequest());
                yield new Create(
                        op == Op.CREATE ? op : Op.CREATE2,
                        text(r.getPath()),
                        r.getData(),
                        acl(r.getAcl()),
                        r.getFlags(),
                        -1);
            }
            case Op.CREATE_TTL -> {
                CreateTTLRequest r = in.read(new CreateTTLRequest());
                yield new Create(Op.CREATE2, text(r.getPath()), r.getData(), acl(r.getAcl()), r.getFlags(), r.getTtl());
            }
            case Op.DELETE -> {
                DeleteRequest r = in.read(new DeleteRequest());
                yield new Delete(text(r.getPath()), r.getVersion());
            }
            case Op.SET_DATA -> {
                SetDataRequest r = in.read(new SetDataRequest());
                yield new SetData(text(r.getPath()), r.getData(), r.getVersion());
            }
            case Op.SET_ACL -> {
                SetACLRequest r = in.read(new SetACLRequest());
                yield new SetAcl(text(r.getPath()), acl(r.getAcl()), r.getVersion());
            }
            case Op.CHECK -> {
                CheckVersionRequest r = in.read(new CheckVersionRequest());
                yield new Check(text(r.getPath()), r.getVersion());
            }
            case Op.EXISTS, Op.GET_DATA, Op.GET_CHILDREN, Op.GET_CHILDREN2 -> {
                // All four have the same fields.
                GetDataRequest r = in.read(new GetDataRequest());
                yield new Read(op, text(r.getPath()), r.getWatch());
            }
            case Op.GET_ACL -> new Read(op, path(), false);
            case Op.MULTI -> new Multi(parts(Write.class, IN_MULTI));
            case Op.MULTI_READ -> new MultiRead(parts(Read.class, IN_MULTI_READ));
            case Op.GET_EPHEMERALS -> new GetEphemerals(path());
            case Op.GET_ALL_CHILDREN_NUMBER -> new CountDescendants(path());
            case Op.SYNC -> new Sync(path());
            case Op.ADD_WATCH -> {
                AddWatchRequest r = in.read(new AddWatchRequest());
                Code.BAD_ARGUMENTS.unless(r.getMode() == 0 || r.getMode() == 1);
                yield new AddWatch(new Watch(text(r.getPath()), r.getMode() == 0 ? Kind.PERSISTENT : Kind.RECURSIVE));
            }
            case Op.CHECK_WATCHES, Op.REMOVE_WATCHES -> {
                CheckWatchesRequest r = in.read(new CheckWatchesRequest());
                yield new FindWatches(text(r.getPath()), kinds(r.getType()), op == Op.REMOVE_WATCHES);
            }
            case Op.SET_WATCHES -> {
                var r = in.read(new org.apache.zookeeper.proto.SetWatches());
                yield restore(new SetWatches2(
                        r.getRelativeZxid(),
                        r.getDataWatches(),
                        r.getExistWatches(),
                        r.getChildWatches(),
                        List.of(),
                        List.of()));
            }
            case Op.SET_WATCHES2 -> restore(in.read(new SetWatches2()));
            case Op.AUTH -> {
                AuthPacket r = in.read(new AuthPacket());
                yield new Auth(text(r.getScheme()), requireNonNullElse(r.getAuth(), new byte[0]));
            }
            case Op.WHO_AM_I -> new WhoAmI();
            case Op.CLOSE -> new Close();
            default -> throw new Refusal(Code.UNIMPLEMENTED);
        };
    }

    private <P extends Request> List<P> parts(Class<P> type, Set<Integer> allowed) throws Refusal {
        List<P> parts = new ArrayList<>();
        for (MultiHeader next = in.read(new MultiHeader()); !next.getDone(); next = in.read(new MultiHeader())) {
            Code.UNIMPLEMENTED.unless(allowed.contains(next.getType()));
            parts.add(type.cast(request(next.getType())));
        }
        return parts;
    }

    /** Of a request that has no other field. */
    private String path() throws Refusal {
        return text(in.read(new SyncRequest()).getPath());
    }

    private static Request restore(SetWatches2 r) {
        return new Request.SetWatches(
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

    private static Set<Kind> kinds(int watcherType) throws Refusal {
        return switch (watcherType) {
            case 1 -> EnumSet.of(Kind.CHILDREN);
            case 2 -> EnumSet.of(Kind.DATA);
            case 3 -> EnumSet.allOf(Kind.class);
            case 4 -> EnumSet.of(Kind.PERSISTENT);
            case 5 -> EnumSet.of(Kind.RECURSIVE);
            default -> throw new Refusal(Code.BAD_ARGUMENTS);
        };
    }

    private static String text(@Nullable String text) {
        return requireNonNullElse(text, "");
    }

    private static List<ACL> acl(@Nullable List<ACL> acl) {
        return requireNonNullElse(acl, List.of());
    }
}
