package dev.rookery.internal.scheduling.auto;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that may use a key together: one writer, or consecutive readers. A key's groups form a chain, and a group is
 * <i>granted</i> when all members of the group before it are done. Groups are pooled.
 *
 * <p>Only the submitter opens, joins and closes a group. Any thread may leave or grant it. A group ends when its last
 * member leaves, and nobody can join it afterwards.
 */
final class KeyLockGroup implements RingPool.Item {
    /** Ends a list of {@linkplain TaskNode#waitBefore waiters}. */
    static final long NO_WAITER = -1;

    private static final long GRANTED = -2;
    /** A flag in {@link #members}: the group has a successor. */
    private static final long CLOSED = 1L << 62;

    private static final AtomicLongFieldUpdater<KeyLockGroup> MEMBERS =
            AtomicLongFieldUpdater.newUpdater(KeyLockGroup.class, "members");
    private static final AtomicLongFieldUpdater<KeyLockGroup> WAITERS =
            AtomicLongFieldUpdater.newUpdater(KeyLockGroup.class, "waiters");
    private static final AtomicReferenceFieldUpdater<KeyLockGroup, String> KEY =
            AtomicReferenceFieldUpdater.newUpdater(KeyLockGroup.class, String.class, "key");

    final int id;
    private boolean exclusive;
    private int successor;

    /** Null while the group is free. */
    private volatile @Nullable String key;
    /** The number of members that have yet to leave. */
    private volatile long members;
    /** The member that began to wait last, or {@link #GRANTED}. */
    private volatile long waiters;

    KeyLockGroup(int id) {
        this.id = id;
    }

    @Override
    public boolean isFree() {
        return key == null;
    }

    /** Opens the group as granted. */
    void open(String groupKey, boolean alone, long firstMembers) {
        exclusive = alone;
        MEMBERS.lazySet(this, firstMembers);
        WAITERS.lazySet(this, GRANTED);
        KEY.lazySet(this, groupKey);
    }

    /** Whether it is the latest group of a key, and has not ended. A group of the whole state has far more members. */
    boolean isOpen() {
        long seen = members;
        return seen > 0 && seen <= Integer.MAX_VALUE;
    }

    /** If the group has ended, the caller sees all that its members wrote. */
    boolean isOpenFor(String wanted) {
        return wanted.equals(key) && isOpen();
    }

    /** Whether a new reader could run at once. */
    boolean admitsReader() {
        return !exclusive && isGranted();
    }

    boolean isGranted() {
        return waiters == GRANTED;
    }

    /** Adds a reader, unless the group is a writer's or has ended. */
    boolean tryJoin() {
        for (long seen = members; !exclusive && seen > 0; seen = members) {
            if (MEMBERS.compareAndSet(this, seen, seen + 1)) {
                return true;
            }
        }
        return false;
    }

    /** Has a new member wait for the grant. Returns false if the group is granted. */
    boolean tryWait(TaskNode member) {
        long seen = waiters;
        // Only the grant can come between the reading and the update.
        return seen != GRANTED && WAITERS.compareAndSet(this, seen, member.waitBefore(seen));
    }

    /**
     * Makes this group, which has just been opened, the successor of another, and returns whether its first member has
     * to wait.
     *
     * @param absent how many members the other group was opened with that never came
     */
    boolean follow(KeyLockGroup before, long absent, TaskNode member) {
        WAITERS.lazySet(this, member.waitBefore(NO_WAITER));
        before.successor = id;
        if (MEMBERS.addAndGet(before, CLOSED - absent) != CLOSED) {
            return true;
        }
        if (absent > 0) {
            // The absent members have kept the others from ending the group.
            KEY.lazySet(before, null);
        }
        WAITERS.lazySet(this, GRANTED);
        return false;
    }

    /** Removes members that are done. Returns the group that the caller must now grant, or {@link RingPool#NONE}. */
    int leave(int count) {
        long left = MEMBERS.addAndGet(this, -count);
        if ((left & ~CLOSED) != 0) {
            return RingPool.NONE;
        }
        int next = left == CLOSED ? successor : RingPool.NONE;
        KEY.lazySet(this, null);
        return next;
    }

    /** Returns the list of the members that waited, youngest first. */
    long grant() {
        // Nobody joins an exclusive group, or asks whether it is granted.
        return exclusive ? waiters : WAITERS.getAndSet(this, GRANTED);
    }
}
