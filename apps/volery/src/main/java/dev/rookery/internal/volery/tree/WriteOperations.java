package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.ErrorCodeException;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.internal.volery.wire.ZnodePaths;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.proto.Create2Response;
import org.apache.zookeeper.proto.CreateResponse;

/**
 * ZooKeeper's rules for writes. The checks run in ZooKeeper's order, because the order decides which error a client
 * sees.
 */
record WriteOperations(PendingTxn txn, long session, List<AuthInfo> identities) {
    private static final int ANY_VERSION = -1;
    private static final long MAX_TTL_MILLIS = (1L << 40) - 1;

    /** Applies and commits a single write, and returns the reply's records. */
    List<Record> applySingle(ZooKeeperRequest.Write write) throws ErrorCodeException {
        List<Record> reply = apply(write);
        txn.commit();
        return reply;
    }

    /**
     * Applies the writes of a multi atomically. A failure is reported per operation, in a reply whose own code is OK.
     */
    List<Record> applyMulti(List<ZooKeeperRequest.Write> writes) {
        MultiReply reply = new MultiReply();
        for (int i = 0; i < writes.size(); i++) {
            try {
                reply.add(writes.get(i).resultOp(), apply(writes.get(i)));
            } catch (ErrorCodeException e) {
                return failed(writes.size(), i, e.code);
            }
        }
        txn.commit();
        return reply.done();
    }

    private static List<Record> failed(int parts, int failedIndex, ErrorCode code) {
        MultiReply reply = new MultiReply();
        for (int i = 0; i < parts; i++) {
            reply.add(i < failedIndex ? ErrorCode.OK : i == failedIndex ? code : ErrorCode.RUNTIME_INCONSISTENCY);
        }
        return reply.done();
    }

    private List<Record> apply(ZooKeeperRequest.Write write) throws ErrorCodeException {
        String path = write.path();
        if (write instanceof ZooKeeperRequest.Create create) {
            return List.of(create(create));
        }
        if (write instanceof ZooKeeperRequest.Delete delete) {
            delete(path, delete.version());
            return List.of();
        }
        ErrorCode.BAD_ARGUMENTS.unless(ZnodePaths.isValid(path));
        if (write instanceof ZooKeeperRequest.SetData set) {
            Znode node = open(path, Acls.WRITE);
            expect(set.version(), node.version);
            return List.of(txn.setData(path, node, set.data()).stat());
        }
        if (write instanceof ZooKeeperRequest.SetAcl set) {
            byte[] acl = Acls.resolve(set.acl(), identities);
            Znode node = open(path, Acls.ADMIN);
            expect(set.version(), node.aversion);
            return List.of(txn.setAcl(path, node, acl).stat());
        }
        expect(((ZooKeeperRequest.Check) write).version(), open(path, Acls.READ).version);
        return List.of();
    }

    private Record create(ZooKeeperRequest.Create create) throws ErrorCodeException {
        long ttlMillis = create.ttlMillis();
        ErrorCode.BAD_ARGUMENTS.unless(create.mode() >= ZooKeeperRequest.Create.PERSISTENT
                && create.mode() <= ZooKeeperRequest.Create.TTL_SEQUENTIAL);
        ErrorCode.BAD_ARGUMENTS.unless(create.hasTtl() ? ttlMillis > 0 && ttlMillis <= MAX_TTL_MILLIS : ttlMillis < 0);
        ErrorCode.BAD_ARGUMENTS.unless(ZnodePaths.isValid(create.path(0)));
        ErrorCode.UNIMPLEMENTED.unless(!create.path().startsWith(Tree.QUOTA + "/"));
        Znode node = new Znode();
        node.acl = Acls.resolve(create.acl(), identities);
        node.owner = create.isEphemeral() ? session : 0;
        node.ttlMillis = create.mode() == ZooKeeperRequest.Create.CONTAINER ? Znode.CONTAINER : Math.max(0, ttlMillis);

        Znode parent = open(ZnodePaths.parent(create.path()), Acls.CREATE);
        String path = create.path(parent.births);
        ErrorCode.NODE_EXISTS.unless(txn.find(path) == null);
        ErrorCode.NO_CHILDREN_FOR_EPHEMERALS.unless(parent.owner == 0);
        txn.create(path, node, create.data());
        return create.resultOp() == OpCode.CREATE ? new CreateResponse(path) : new Create2Response(path, node.stat());
    }

    private void delete(String path, int version) throws ErrorCodeException {
        ErrorCode.BAD_ARGUMENTS.unless(ZnodePaths.isValid(path) && !Tree.BUILT_IN.containsKey(path));
        open(ZnodePaths.parent(path), Acls.DELETE);
        Znode node = existing(path);
        expect(version, node.version);
        ErrorCode.NOT_EMPTY.unless(node.children == 0);
        txn.delete(path, node);
    }

    private Znode open(String path, int permission) throws ErrorCodeException {
        Znode node = existing(path);
        ErrorCode.NO_AUTH.unless(Acls.allows(node.acl, permission, identities));
        return node;
    }

    private Znode existing(String path) throws ErrorCodeException {
        Znode node = txn.find(path);
        if (node == null) {
            throw new ErrorCodeException(ErrorCode.NO_NODE);
        }
        return node;
    }

    private static void expect(int expected, int actual) throws ErrorCodeException {
        ErrorCode.BAD_VERSION.unless(expected == ANY_VERSION || expected == actual);
    }
}
