package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.wire.Code;
import dev.rookery.internal.volery.wire.Op;
import java.util.ArrayList;
import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.proto.ErrorResponse;
import org.apache.zookeeper.proto.MultiHeader;

/** Gathers the records of a multi's reply. */
final class MultiReply {
    private final List<Record> records = new ArrayList<>();

    void add(int op, List<Record> result) {
        records.add(new MultiHeader(op, false, Code.OK.number));
        records.addAll(result);
    }

    void add(Code error) {
        records.add(new MultiHeader(Op.ERROR, false, error.number));
        records.add(new ErrorResponse(error.number));
    }

    List<Record> done() {
        records.add(new MultiHeader(Op.ERROR, true, Op.ERROR));
        return records;
    }
}
