package dev.rookery.internal.client;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.RequestBatch;
import java.util.ArrayList;
import java.util.List;

/** Packs one session's calls into frames, in a buffer that it keeps while the session is busy. */
final class RequestPacker {
    /** Sends one frame's commands. The bytes are valid only during the call. */
    interface Sender {
        void send(List<String> types, int count, ByteSlice commands);
    }

    private static final int MAX_FRAME_COMMANDS = 1024;

    private final Sender sender;
    private final List<String> types = new ArrayList<>();
    private Encoder commands = new Encoder();
    private int count;

    RequestPacker(Sender sender) {
        this.sender = sender;
    }

    void add(Call call, long number) {
        String type = call.envelope.type();
        int typeIndex = types.indexOf(type);
        if (typeIndex < 0) {
            typeIndex = types.size();
            types.add(type);
        }
        call.envelope.writeBody(
                RequestBatch.begin(commands, number, typeIndex, call.ordering).number(call.bodyLength));
        count++;
        if (commands.size() >= SizeLimits.FRAME_TARGET_BYTES
                || count == MAX_FRAME_COMMANDS
                || types.size() == RequestBatch.MAX_TYPES) {
            flush();
        }
    }

    void flush() {
        if (count > 0) {
            sender.send(List.copyOf(types), count, commands.done());
            types.clear();
            commands.clear();
            count = 0;
        }
    }

    /** Drops the buffer, which may have grown to the size of the largest command. */
    void release() {
        flush();
        commands = new Encoder();
    }
}
