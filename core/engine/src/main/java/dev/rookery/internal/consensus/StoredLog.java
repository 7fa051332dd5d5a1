package dev.rookery.internal.consensus;

import java.util.List;

/**
 * What a stopped replica's log holds.
 *
 * @param end how far the snapshot and the entries that follow it without a gap reach. The last entries may be
 *     uncommitted.
 * @param memberSets an entry is committed once a majority of each set has it. There are two sets during a membership
 *     change, and none if the log does not record the members.
 * @param damage why the log may once have reached further, or empty
 */
public record StoredLog(LogPosition end, List<List<Member>> memberSets, String damage) {
    /** Takes the entries in the log's order. */
    public interface Visitor {
        void entry(LogPosition at, byte[] entry);
    }
}
