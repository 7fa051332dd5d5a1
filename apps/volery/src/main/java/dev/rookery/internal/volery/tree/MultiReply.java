package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.OpCode;
import java.util.ArrayList;
import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.proto.ErrorResponse;
import org.apache.zookeeper.proto.MultiHeader;

/** Builds the records of the reply to a multi. */
final class MultiReply {
    private final List<Record> records = new ArrayList<>();

    void add(int op, List<Record> result) {
        records.add(new MultiHeader(op, false, ErrorCode.OK.number));
        records.addAll(result);
    }

    void add(ErrorCode error) {
        records.add(new MultiHeader(OpCode.ERROR, false, error.number));
        records.add(new ErrorResponse(error.number));
    }

    List<Record> done() {
        records.add(new MultiHeader(OpCode.ERROR, true, OpCode.ERROR));
        return records;
    }
}
