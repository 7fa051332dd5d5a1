package dev.rookery.internal.raft;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteOutput;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;

/** Gets the array that an entry of the log holds, where Protocol Buffers would copy it. */
final class LogEntryArray extends ByteOutput {
    private byte @Nullable [] whole;

    private LogEntryArray() {}

    /** The caller must not change the array. */
    static byte[] of(LogEntryProto entry) {
        ByteString data = entry.getStateMachineLogEntry().getLogData();
        LogEntryArray found = new LogEntryArray();
        try {
            UnsafeByteOperations.unsafeWriteTo(data, found);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found.whole != null && found.whole.length == data.size() ? found.whole : data.toByteArray();
    }

    @Override
    public void writeLazy(byte[] value, int offset, int length) {
        whole = length == value.length ? value : null;
    }

    /** The other methods get bytes that must be copied, so they ignore them. */
    @Override
    public void writeLazy(ByteBuffer value) {}

    @Override
    public void write(byte value) {}

    @Override
    public void write(byte[] value, int offset, int length) {}

    @Override
    public void write(ByteBuffer value) {}
}
