package dev.rookery.internal.volery.tree;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.internal.volery.tree.Changes.Change;
import dev.rookery.internal.volery.wire.Code;
import dev.rookery.internal.volery.wire.Watch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** The result of a {@link Batch}. */
@Encoded(Replies.Format.class)
public record Replies(List<Reply> list) {
    static final class Format implements Codec<Replies> {
        private static final int VERSION = 1;

        @Override
        public void write(Replies replies, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            Fields.writeList(out, replies.list, reply -> {
                out.writeLong(reply.zxid());
                out.writeShort(reply.code().number);
                Fields.writeBytes(out, reply.body());
                Fields.writeList(out, reply.watches(), watch -> {
                    Fields.writeText(out, watch.path());
                    Fields.writeText(out, watch.kind().name());
                });
                Fields.writeList(out, reply.missed(), change -> change.write(out));
            });
        }

        @Override
        public Replies read(DataInput in) throws IOException {
            Fields.expectVersion(in, VERSION);
            return new Replies(Fields.readList(
                    in,
                    () -> new Reply(
                            in.readLong(),
                            Code.of(in.readShort()),
                            Fields.readBytes(in),
                            Fields.readList(
                                    in, () -> new Watch(Fields.readText(in), Watch.Kind.valueOf(Fields.readText(in)))),
                            Fields.readList(in, () -> Change.read(in)))));
        }
    }
}
