package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;

/**
 * The head of a series. A session's zxids must rise from call to call, so each call depends on the clocks of all shards
 * that the earlier ones used. This command reads those clocks once, and leaves the highest on each shard. The
 * {@link ReservedCalls} behind it count on from there, and so need nothing from another partition.
 *
 * @param shards those of the reserved calls
 * @param sessions each session's first calls, which have several partitions or lie between such calls, and so run here.
 *     A batch may have no calls. There are at most {@link #MAX_SESSIONS}.
 * @param deletes the reserved deletes. One of an ephemeral node would need its owner's key, so its session is not admitted.
 */
public record ReserveZxids(long token, long shards, long floor, List<CallBatch> sessions, List<Delete> deletes)
        implements Command<ReserveZxids.Result> {
    public static final int MAX_SESSIONS = Long.SIZE;

    public record Delete(int sessionIndex, String path) {}

    /**
     * What the head has done for each session.
     *
     * @param sessions the replies of each session's batch, which may be fewer than its calls
     * @param admitted a bit for each session whose reserved calls run: it is current, and all of its batch has run
     */
    public record Result(List<Replies> sessions, long admitted) {}

    public static boolean admits(long admitted, int sessionIndex) {
        return (admitted & (1L << sessionIndex)) != 0;
    }

    @Override
    public Footprint footprint() {
        List<Footprint.Entry> entries = new ArrayList<>();
        Shards.keys(shards).forEach(key -> entries.add(new Footprint.Entry(key, null, true)));
        sessions.forEach(batch -> entries.addAll(batch.footprint().entries()));
        RequestFootprint deleted = new RequestFootprint();
        deletes.forEach(delete -> deleted.node(delete.path));
        entries.addAll(deleted.ahead().entries());
        return Footprint.of(entries.toArray(Footprint.Entry[]::new));
    }

    public Result run(StateAccess state) {
        List<Replies> replies = new ArrayList<>();
        long highest = floor;
        long admitted = 0;
        for (int i = 0; i < Math.min(sessions.size(), MAX_SESSIONS); i++) {
            CallBatch batch = sessions.get(i);
            List<Reply> own = batch.runWithoutNeed(state);
            replies.add(new Replies(own));
            highest = own.isEmpty()
                    ? highest
                    : Math.max(highest, own.get(own.size() - 1).zxid());
            if (own.size() == batch.calls().size() && batch.isCurrent(state)) {
                admitted |= 1L << i;
            }
        }
        for (Delete delete : deletes) {
            Znode node = new Tree(state).find(delete.path);
            if (node != null && node.owner != 0) {
                admitted &= ~(1L << delete.sessionIndex);
            }
        }
        long zxid = new ZxidClock(state, shards, highest).next();
        for (String key : Shards.keys(shards)) {
            state.set(key, Reservation.NAME, Reservation.of(token, zxid, admitted));
        }
        return new Result(replies, admitted);
    }
}
