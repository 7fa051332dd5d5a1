package dev.rookery.internal.volery.gateway;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rookery.internal.volery.wire.Jute;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.CorruptedFrameException;
import java.util.List;

/**
 * Splits a client's bytes into frames, each a byte array. A four-letter command in place of the first length is decoded
 * as a string.
 */
final class ZooKeeperFrameDecoder extends ByteToMessageDecoder {
    private boolean first = true;
    private boolean ended;

    /** The buffered bytes of an incomplete frame. */
    int bytes() {
        return actualReadableBytes();
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (ended) {
            in.skipBytes(in.readableBytes());
        }
        if (in.readableBytes() < Integer.BYTES) {
            return;
        }
        int length = in.getInt(in.readerIndex());
        if (length < 0 || length > Jute.MAX_FRAME_BYTES) {
            ended = true;
            String word = in.readCharSequence(Integer.BYTES, US_ASCII).toString();
            if (!first || !word.matches("[a-z]+")) {
                throw new CorruptedFrameException("It sent a frame of " + Integer.toUnsignedString(length)
                        + " bytes, and the limit is " + Jute.MAX_FRAME_BYTES + ".");
            }
            out.add(word);
        } else if (in.readableBytes() >= Integer.BYTES + length) {
            byte[] frame = new byte[length];
            in.skipBytes(Integer.BYTES).readBytes(frame);
            first = false;
            out.add(frame);
        }
    }
}
