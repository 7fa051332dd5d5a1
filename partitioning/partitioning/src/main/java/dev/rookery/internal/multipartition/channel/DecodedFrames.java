package dev.rookery.internal.multipartition.channel;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * The frames that a leader has decoded on their arrival, until it reads them from its log, so that it decodes each
 * once. A frame is used only for equal bytes, so no result depends on what is kept here. For the event loop only.
 */
final class DecodedFrames {
    static final int MAX_BYTES = 512 << 10;

    private record Decoded(ByteSlice bytes, List<PartitionMessage> messages) {}

    /** In the order in which they go into the log. */
    private final Queue<Decoded> frames = new ArrayDeque<>();

    private int bytes;

    /** Keeps a frame's messages, if there is room. */
    void add(ByteSlice encoded, List<PartitionMessage> messages) {
        if (encoded.length() <= MAX_BYTES - bytes) {
            frames.add(new Decoded(encoded, messages));
            bytes += encoded.length();
        }
    }

    List<PartitionMessage> read(ByteSlice logged) {
        if (frames.isEmpty() || !frames.element().bytes().equals(logged)) {
            return PartitionMessage.readAll(logged);
        }
        bytes -= logged.length();
        return frames.remove().messages();
    }
}
