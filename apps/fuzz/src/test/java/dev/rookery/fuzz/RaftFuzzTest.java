package dev.rookery.fuzz;

import dev.rookery.internal.raft.RaftFormats;
import java.util.List;

/** The frames between {@code raft} engines. */
class RaftFuzzTest extends FuzzTarget {
    @Override
    List<FuzzedParser<?>> parsers() {
        return List.of(RaftFormats.callersHellos(), RaftFormats.calleesHellos(), RaftFormats.calls());
    }
}
