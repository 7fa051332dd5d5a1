package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.tree.ShardChanges.Change;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.ErrorCodeException;
import dev.rookery.internal.volery.wire.EventType;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.internal.volery.wire.Watch;
import dev.rookery.internal.volery.wire.ZnodePaths;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.util.ArrayList;
import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.proto.ErrorResponse;
import org.apache.zookeeper.proto.GetACLResponse;
import org.apache.zookeeper.proto.GetChildren2Response;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.GetEphemeralsResponse;
import org.apache.zookeeper.proto.SyncResponse;

/**
 * ZooKeeper's rules for one call that changes nothing. Collects the watches that the call sets, and the events that the
 * client has missed.
 */
final class ReadOperations {
    /** Bounds the data in a multi-read's result, because the call can name one large node any number of times. */
    private static final int MAX_DATA_BYTES = 4 << 20;

    final List<Watch> watches = new ArrayList<>(0);
    final List<Change> missed = new ArrayList<>(0);

    private final Tree tree;
    private final long session;
    private final List<AuthInfo> identities;
    private long bytes;

    ReadOperations(Tree tree, long session, List<AuthInfo> identities) {
        this.tree = tree;
        this.session = session;
        this.identities = identities;
    }

    /** Returns the reply's records. */
    List<Record> answer(ZooKeeperRequest request) throws ErrorCodeException {
        if (request instanceof ZooKeeperRequest.Read read) {
            return List.of(read(read));
        } else if (request instanceof ZooKeeperRequest.MultiRead multi) {
            return each(multi.reads());
        } else if (request instanceof ZooKeeperRequest.GetEphemerals get) {
            String prefix = get.prefix().isBlank() ? ZnodePaths.ROOT : get.prefix();
            return List.of(new GetEphemeralsResponse(
                    prefix.startsWith(ZnodePaths.ROOT) ? tree.ephemerals(session, prefix) : List.of()));
        } else if (request instanceof ZooKeeperRequest.Sync sync) {
            return List.of(new SyncResponse(sync.path()));
        } else if (request instanceof ZooKeeperRequest.AddWatch add) {
            watches.add(add.watch());
            return List.of(new ErrorResponse(ErrorCode.OK.number));
        } else if (request instanceof ZooKeeperRequest.SetWatches set) {
            restore(set);
            return List.of();
        }
        // The gateway answers FindWatches itself. The call comes here only to get a zxid.
        ErrorCode.UNIMPLEMENTED.unless(request instanceof ZooKeeperRequest.FindWatches);
        return List.of();
    }

    Znode open(String path, int permissions) throws ErrorCodeException {
        Znode node = tree.find(path);
        if (node == null) {
            throw new ErrorCodeException(ErrorCode.NO_NODE);
        }
        ErrorCode.NO_AUTH.unless(Acls.allows(node.acl, permissions, identities));
        return node;
    }

    private Record read(ZooKeeperRequest.Read read) throws ErrorCodeException {
        String path = read.path();
        if (read.op() == OpCode.EXISTS) {
            // This watch is set even if the call fails.
            watches.addAll(read.watches());
            return open(path, Acls.READ).stat();
        }
        if (read.op() == OpCode.GET_ACL) {
            Znode node = open(path, Acls.READ | Acls.ADMIN);
            return new GetACLResponse(Acls.shown(node.acl, identities), node.stat());
        }
        Znode node = open(path, Acls.READ);
        watches.addAll(read.watches());
        if (read.op() == OpCode.GET_DATA) {
            bytes += node.dataLength;
            return new GetDataResponse(tree.data(path, node), node.stat());
        }
        List<String> children = tree.children(path, node);
        children.forEach(child -> bytes += Integer.BYTES + child.length());
        return read.op() == OpCode.GET_CHILDREN
                ? new GetChildrenResponse(children)
                : new GetChildren2Response(children, node.stat());
    }

    private List<Record> each(List<ZooKeeperRequest.Read> reads) throws ErrorCodeException {
        MultiReply reply = new MultiReply();
        for (ZooKeeperRequest.Read read : reads) {
            try {
                reply.add(read.op(), List.of(read(read)));
            } catch (ErrorCodeException e) {
                reply.add(e.code);
            }
            ErrorCode.MARSHALLING_ERROR.unless(bytes <= MAX_DATA_BYTES);
        }
        return reply.done();
    }

    /** A one-shot watch whose node has changed meanwhile fires at once. The others are set again. */
    private void restore(ZooKeeperRequest.SetWatches set) {
        for (Watch watch : set.present()) {
            Znode node = tree.find(watch.path());
            boolean data = watch.kind() == Watch.Kind.DATA;
            if (node == null) {
                miss(EventType.DELETED, watch, Acls.OPEN);
            } else if ((data ? node.mzxid : node.pzxid) > set.seenZxid()) {
                miss(data ? EventType.DATA_CHANGED : EventType.CHILDREN_CHANGED, watch, node.acl);
            } else {
                watches.add(watch);
            }
        }
        for (Watch watch : set.absent()) {
            Znode node = tree.find(watch.path());
            if (node != null) {
                miss(EventType.CREATED, watch, node.acl);
            } else {
                watches.add(watch);
            }
        }
        watches.addAll(set.lasting());
    }

    private void miss(EventType type, Watch watch, byte[] acl) {
        if (Acls.allows(acl, Acls.READ, identities)) {
            missed.add(new Change(Change.NO_ZXID, missed.size(), type, watch.path(), Acls.OPEN));
        }
    }
}
