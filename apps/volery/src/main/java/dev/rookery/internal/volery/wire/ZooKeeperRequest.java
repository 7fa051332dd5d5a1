package dev.rookery.internal.volery.wire;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** A decoded call. Its paths are as the client sent them, and may be invalid. */
@SuppressWarnings("ArrayRecordComponent") // Requests are never compared.
public sealed interface ZooKeeperRequest {
    /** The watches that the call sets if it succeeds. */
    default List<Watch> watches() {
        return List.of();
    }

    /** The writes that the call requests. */
    default List<Write> writes() {
        return List.of();
    }

    /** An operation that can be part of a multi. */
    sealed interface Write extends ZooKeeperRequest {
        String path();

        /** The operation code of its result within a multi. */
        int resultOp();

        @Override
        default List<Write> writes() {
            return List.of(this);
        }
    }

    /** The time to live is negative if the request has none. */
    record Create(int resultOp, String path, byte @Nullable [] data, List<ACL> acl, int mode, long ttlMillis)
            implements Write {
        public static final int PERSISTENT = 0;
        public static final int EPHEMERAL = 1;
        public static final int SEQUENTIAL = 2;
        public static final int EPHEMERAL_SEQUENTIAL = 3;
        public static final int CONTAINER = 4;
        public static final int TTL = 5;
        public static final int TTL_SEQUENTIAL = 6;

        public boolean isEphemeral() {
            return mode == EPHEMERAL || mode == EPHEMERAL_SEQUENTIAL;
        }

        public boolean hasTtl() {
            return mode == TTL || mode == TTL_SEQUENTIAL;
        }

        /** The new node's path, if its parent has had that many children. */
        public String path(int counter) {
            boolean sequential = mode == SEQUENTIAL || mode == EPHEMERAL_SEQUENTIAL || mode == TTL_SEQUENTIAL;
            return sequential ? ZnodePaths.numbered(path, counter) : path;
        }
    }

    record Delete(String path, int version) implements Write {
        @Override
        public int resultOp() {
            return OpCode.DELETE;
        }
    }

    record SetData(String path, byte @Nullable [] data, int version) implements Write {
        @Override
        public int resultOp() {
            return OpCode.SET_DATA;
        }
    }

    record SetAcl(String path, List<ACL> acl, int version) implements Write {
        @Override
        public int resultOp() {
            return OpCode.SET_ACL;
        }
    }

    record Check(String path, int version) implements Write {
        @Override
        public int resultOp() {
            return OpCode.CHECK;
        }
    }

    record Multi(List<Write> writes) implements ZooKeeperRequest {}

    /** A read of one node: whether it exists, or its data, children or ACL. */
    record Read(int op, String path, boolean watch) implements ZooKeeperRequest {
        public boolean listsChildren() {
            return op == OpCode.GET_CHILDREN || op == OpCode.GET_CHILDREN2;
        }

        @Override
        public List<Watch> watches() {
            return watch
                    ? List.of(new Watch(path, listsChildren() ? Watch.Kind.CHILDREN : Watch.Kind.DATA))
                    : List.of();
        }
    }

    record MultiRead(List<Read> reads) implements ZooKeeperRequest {
        @Override
        public List<Watch> watches() {
            return reads.stream().flatMap(read -> read.watches().stream()).toList();
        }
    }

    record GetEphemerals(String prefix) implements ZooKeeperRequest {}

    record CountDescendants(String path) implements ZooKeeperRequest {}

    record Sync(String path) implements ZooKeeperRequest {}

    record AddWatch(Watch watch) implements ZooKeeperRequest {
        @Override
        public List<Watch> watches() {
            return List.of(watch);
        }
    }

    /** Asks whether the session has a watch of one of these kinds, and may remove them. */
    record FindWatches(String path, Set<Watch.Kind> kinds, boolean remove) implements ZooKeeperRequest {}

    /**
     * The watches of a client that has reconnected, and has seen all changes up to {@code seenZxid}. As far as the
     * client knows, the nodes of {@code present} exist and the nodes of {@code absent} do not.
     */
    record SetWatches(long seenZxid, List<Watch> present, List<Watch> absent, List<Watch> lasting)
            implements ZooKeeperRequest {
        @Override
        public List<Watch> watches() {
            return Stream.of(present, absent, lasting).flatMap(List::stream).toList();
        }
    }

    /** A request that the gateway handles without a call on the tree. */
    sealed interface Local extends ZooKeeperRequest {}

    /** A request that adds to the connection's identities, or asks for them. */
    sealed interface Authentication extends Local {}

    record Auth(String scheme, byte[] credential) implements Authentication {}

    /** One step of a SASL exchange. */
    record Sasl(byte[] token) implements Authentication {}

    record WhoAmI() implements Authentication {}

    record Close() implements Local {}

    /** A request that is unknown, malformed or over a limit. */
    record Refused(ErrorCode code) implements Local {}
}
