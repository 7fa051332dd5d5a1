package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.wire.Code;
import dev.rookery.internal.volery.wire.Op;
import dev.rookery.internal.volery.wire.Paths;
import dev.rookery.internal.volery.wire.Refusal;
import dev.rookery.internal.volery.wire.Request;
import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.proto.Create2Response;
import org.apache.zookeeper.proto.CreateResponse;

/** ZooKeeper's rules for changes. The order of the checks decides which error a client sees, and is ZooKeeper's. */
record Writes(Draft draft, long session, List<Identity> identities) {
    private static final int ANY_VERSION = -1;
    private static final long MAX_TTL_MILLIS = (1L << 40) - 1;

    /** Returns the reply's records. */
    List<Record> alone(Request.Write write) throws Refusal {
        List<Record> reply = apply(write);
        draft.commit();
        return reply;
    }

    /** All or none. A failure is told part by part, in a reply that has no error of its own. */
    List<Record> together(List<Request.Write> writes) {
        MultiReply reply = new MultiReply();
        for (int i = 0; i < writes.size(); i++) {
            try {
                reply.add(writes.get(i).resultOp(), apply(writes.get(i)));
            } catch (Refusal e) {
                return failed(writes.size(), i, e.code);
            }
        }
        draft.commit();
        return reply.done();
    }

    private static List<Record> failed(int parts, int culprit, Code code) {
        MultiReply reply = new MultiReply();
        for (int i = 0; i < parts; i++) {
            reply.add(i < culprit ? Code.OK : i == culprit ? code : Code.RUNTIME_INCONSISTENCY);
        }
        return reply.done();
    }

    private List<Record> apply(Request.Write write) throws Refusal {
        String path = write.path();
        if (write instanceof Request.Create create) {
            return List.of(create(create));
        }
        if (write instanceof Request.Delete delete) {
            delete(path, delete.version());
            return List.of();
        }
        Code.BAD_ARGUMENTS.unless(Paths.isValid(path));
        if (write instanceof Request.SetData set) {
            Znode node = open(path, Acls.WRITE);
            expect(set.version(), node.version);
            return List.of(draft.setData(path, node, set.data()).stat());
        }
        if (write instanceof Request.SetAcl set) {
            byte[] acl = Acls.resolve(set.acl(), identities);
            Znode node = open(path, Acls.ADMIN);
            expect(set.version(), node.aversion);
            return List.of(draft.setAcl(path, node, acl).stat());
        }
        expect(((Request.Check) write).version(), open(path, Acls.READ).version);
        return List.of();
    }

    private Record create(Request.Create create) throws Refusal {
        long ttlMillis = create.ttlMillis();
        Code.BAD_ARGUMENTS.unless(
                create.mode() >= Request.Create.PERSISTENT && create.mode() <= Request.Create.TTL_SEQUENTIAL);
        Code.BAD_ARGUMENTS.unless(create.hasTtl() ? ttlMillis > 0 && ttlMillis <= MAX_TTL_MILLIS : ttlMillis < 0);
        Code.BAD_ARGUMENTS.unless(Paths.isValid(create.path(0)));
        Code.UNIMPLEMENTED.unless(!create.path().startsWith(Tree.QUOTA + "/"));
        Znode node = new Znode();
        node.acl = Acls.resolve(create.acl(), identities);
        node.owner = create.isEphemeral() ? session : 0;
        node.ttlMillis = create.mode() == Request.Create.CONTAINER ? Znode.CONTAINER : Math.max(0, ttlMillis);

        Znode parent = open(Paths.parent(create.path()), Acls.CREATE);
        String path = create.path(parent.births);
        Code.NODE_EXISTS.unless(draft.find(path) == null);
        Code.NO_CHILDREN_FOR_EPHEMERALS.unless(parent.owner == 0);
        draft.create(path, node, create.data());
        return create.resultOp() == Op.CREATE ? new CreateResponse(path) : new Create2Response(path, node.stat());
    }

    private void delete(String path, int version) throws Refusal {
        Code.BAD_ARGUMENTS.unless(Paths.isValid(path) && !Tree.BUILT_IN.containsKey(path));
        open(Paths.parent(path), Acls.DELETE);
        Znode node = existing(path);
        expect(version, node.version);
        Code.NOT_EMPTY.unless(node.children == 0);
        draft.delete(path, node);
    }

    private Znode open(String path, int permission) throws Refusal {
        Znode node = existing(path);
        Code.NO_AUTH.unless(Acls.allows(node.acl, permission, identities));
        return node;
    }

    private Znode existing(String path) throws Refusal {
        Znode node = draft.find(path);
        if (node == null) {
            throw new Refusal(Code.NO_NODE);
        }
        return node;
    }

    private static void expect(int expected, int actual) throws Refusal {
        Code.BAD_VERSION.unless(expected == ANY_VERSION || expected == actual);
    }
}
