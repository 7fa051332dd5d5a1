package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.wire.OpCode;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Queue;

/** What the four-letter commands {@code stat} and {@code cons} show of one connection. */
final class ConnectionStats {
    private record OpenCall(int op, long arrivedNanos) {}

    long received;
    long sent;

    private final Latencies ofGateway;
    private final Latencies own = new Latencies();
    private final long establishedMillis = System.currentTimeMillis();

    /** In the order of their replies. The connection is not read while there are too many. */
    private final Queue<OpenCall> open = new ArrayDeque<>();

    private String lastOperation = "SESS";
    private int lastXid;
    private long lastZxid;
    private long lastReplyMillis = establishedMillis;

    ConnectionStats(Latencies ofGateway) {
        this.ofGateway = ofGateway;
    }

    void callArrived(int op) {
        open.add(new OpenCall(op, System.nanoTime()));
    }

    /** Records the reply to the oldest open call. */
    void callAnswered(int xid, long zxid) {
        OpenCall call = open.remove();
        long nanos = System.nanoTime() - call.arrivedNanos();
        own.add(nanos);
        ofGateway.add(nanos);
        lastOperation = abbreviation(call.op());
        // A negative xid marks a kind of call, and is not one of the client's numbers.
        lastXid = xid >= 0 ? xid : lastXid;
        lastZxid = zxid;
        lastReplyMillis = System.currentTimeMillis();
    }

    String counts() {
        return "queued=" + open.size() + ",recved=" + received + ",sent=" + sent;
    }

    String session(SessionLease lease) {
        return String.format(
                Locale.ROOT,
                "sid=0x%x,lop=%s,est=%d,to=%d,lcxid=0x%x,lzxid=0x%x,lresp=%d,llat=%d,minlat=%d,avglat=%d,maxlat=%d",
                lease.session,
                lastOperation,
                establishedMillis,
                lease.timeoutMillis,
                lastXid,
                lastZxid,
                lastReplyMillis,
                own.lastMillis(),
                own.minMillis(),
                (long) own.averageMillis(),
                own.maxMillis());
    }

    private static String abbreviation(int op) {
        return switch (op) {
            case OpCode.CREATE, OpCode.CREATE2, OpCode.CREATE_CONTAINER, OpCode.CREATE_TTL -> "CREA";
            case OpCode.DELETE -> "DELE";
            case OpCode.EXISTS -> "EXIS";
            case OpCode.GET_DATA -> "GETD";
            case OpCode.SET_DATA -> "SETD";
            case OpCode.GET_ACL -> "GETA";
            case OpCode.SET_ACL -> "SETA";
            case OpCode.GET_CHILDREN, OpCode.GET_CHILDREN2 -> "GETC";
            case OpCode.SYNC -> "SYNC";
            case OpCode.MULTI -> "MULT";
            case OpCode.MULTI_READ -> "MLTR";
            case OpCode.SET_WATCHES, OpCode.SET_WATCHES2 -> "SETW";
            case OpCode.ADD_WATCH -> "ADDW";
            default -> "NA";
        };
    }
}
