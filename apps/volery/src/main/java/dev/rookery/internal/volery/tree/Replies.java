package dev.rookery.internal.volery.tree;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.internal.volery.tree.ShardChanges.Change;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.Watch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** The result of a {@link CallBatch}. */
@Encoded(Replies.Format.class)
public record Replies(List<Reply> list) {
    static final class Format implements Codec<Replies> {
        private static final int VERSION = 1;

        @Override
        public void write(Replies replies, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            CodecSupport.writeList(out, replies.list, reply -> {
                out.writeLong(reply.zxid());
                out.writeShort(reply.code().number);
                CodecSupport.writeBytes(out, reply.body());
                CodecSupport.writeList(out, reply.watches(), watch -> {
                    CodecSupport.writeText(out, watch.path());
                    CodecSupport.writeText(out, watch.kind().name());
                });
                CodecSupport.writeList(out, reply.missed(), change -> change.write(out));
            });
        }

        @Override
        public Replies read(DataInput in) throws IOException {
            CodecSupport.expectVersion(in, VERSION);
            return new Replies(CodecSupport.readList(
                    in,
                    () -> new Reply(
                            in.readLong(),
                            ErrorCode.of(in.readShort()),
                            CodecSupport.readBytes(in),
                            CodecSupport.readList(
                                    in,
                                    () -> new Watch(
                                            CodecSupport.readText(in), Watch.Kind.valueOf(CodecSupport.readText(in)))),
                            CodecSupport.readList(in, () -> Change.read(in)))));
        }
    }
}
