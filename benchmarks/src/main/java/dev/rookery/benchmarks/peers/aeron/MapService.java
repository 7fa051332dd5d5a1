package dev.rookery.benchmarks.peers.aeron;

import static java.util.Objects.requireNonNull;

import dev.rookery.benchmarks.peers.PendingPut;
import dev.rookery.benchmarks.peers.ReplicaMap;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.cluster.codecs.CloseReason;
import io.aeron.cluster.service.ClientSession;
import io.aeron.cluster.service.Cluster;
import io.aeron.cluster.service.ClusteredService;
import io.aeron.logbuffer.Header;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** One member's map. A request is its number, the key's length, the key and the value. The reply is the number. */
final class MapService implements ClusteredService {
    private static final int KEY_OFFSET = Long.BYTES + 1;

    private final ReplicaMap map;
    private final CountDownLatch joined;
    private @Nullable Cluster cluster;

    /** @param joined counted down when the member follows the log of a leader */
    MapService(ReplicaMap map, CountDownLatch joined) {
        this.joined = joined;
        this.map = map;
    }

    /** Returns the request's length. */
    static int encode(long number, PendingPut put, MutableDirectBuffer request) {
        request.putLong(0, number);
        request.putByte(Long.BYTES, (byte) put.key.length());
        int valueOffset = KEY_OFFSET + request.putStringWithoutLengthAscii(KEY_OFFSET, put.key);
        request.putBytes(valueOffset, put.value);
        return valueOffset + put.value.length;
    }

    /** Whether an offer with that result took the message. If not, it must be made again. */
    static boolean taken(long result) {
        if (result >= 0 || result == Publication.BACK_PRESSURED || result == Publication.ADMIN_ACTION) {
            return result >= 0;
        }
        throw new IllegalStateException("Aeron refused a message: " + Publication.errorString(result));
    }

    @Override
    public void onStart(Cluster started, @Nullable Image snapshot) {
        cluster = started;
    }

    @Override
    public void onNewLeadershipTermEvent(
            long term,
            long position,
            long time,
            long termPosition,
            int leader,
            int logSession,
            TimeUnit unit,
            int version) {
        joined.countDown();
    }

    @Override
    public void onSessionMessage(
            ClientSession session, long time, DirectBuffer request, int offset, int length, Header header) {
        int keyLength = request.getByte(offset + Long.BYTES);
        byte[] value = new byte[length - KEY_OFFSET - keyLength];
        request.getBytes(offset + KEY_OFFSET + keyLength, value);
        map.put(request.getStringWithoutLengthAscii(offset + KEY_OFFSET, keyLength), value);
        while (!taken(session.offer(request, offset, Long.BYTES))) {
            requireNonNull(cluster).idleStrategy().idle();
        }
    }

    @Override
    public void onTakeSnapshot(ExclusivePublication snapshot) {
        throw new UnsupportedOperationException("The benchmark asks for no snapshots.");
    }

    @Override
    public void onSessionOpen(ClientSession session, long time) {}

    @Override
    public void onSessionClose(ClientSession session, long time, CloseReason reason) {}

    @Override
    public void onTimerEvent(long id, long time) {}

    @Override
    public void onRoleChange(Cluster.Role role) {}

    @Override
    public void onTerminate(Cluster stopped) {}
}
