package dev.rookery.internal.byzantine;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Sha256;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.transport.PeerIdentity;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What a client signs. Logging a request twice is harmless. An encoded request begins with its tag. */
sealed interface ClientRequest {
    ByteSlice body();

    static ClientRequest read(ByteSlice body) {
        Decoder in = new Decoder(body);
        return in.flag()
                ? new Submit(in.number(), in.number(), in.number(), RequestBatch.read(in))
                : new Open(in.number(), in.number());
    }

    /**
     * Opens a session. The request is valid only while the log's time is near its own, so a replay cannot reopen an
     * expired session.
     */
    record Open(long millis, long nonce) implements ClientRequest {
        long session(PeerIdentity owner) {
            Encoder named = new Encoder();
            owner.write(named);
            return ByteBuffer.wrap(Sha256.of(named.done(), body()).array()).getLong() >>> 1 | 1;
        }

        boolean isValidAt(long logMillis, Duration sessionLifetime) {
            long marginMillis = sessionLifetime.toMillis() / 2;
            return millis >= logMillis - marginMillis && millis <= logMillis + marginMillis;
        }

        @Override
        public ByteSlice body() {
            return new Encoder().flag(false).number(millis).number(nonce).done();
        }
    }

    /**
     * A batch of commands. It is not logged before the session has reached the command number {@code after}, since a
     * higher number makes the session ignore lower ones.
     *
     * @param millis the client's wall clock
     */
    record Submit(long session, long millis, long after, RequestBatch requests) implements ClientRequest {
        /**
         * Whether the request shows that its client is alive. Otherwise a faulty replica could replay requests to keep
         * a session, and all that it holds, for ever.
         */
        boolean provesLiveness(long highestNumber, long logMillis, Duration sessionLifetime) {
            return millis >= logMillis - sessionLifetime.toMillis()
                    || numbers().stream().anyMatch(number -> number > highestNumber);
        }

        List<Long> numbers() {
            List<Long> numbers = new ArrayList<>();
            requests.forEach((index, number, type, ordering, body) -> numbers.add(number));
            return numbers;
        }

        @Override
        public ByteSlice body() {
            Encoder out = new Encoder(requests.size() + 64)
                    .flag(true)
                    .number(session)
                    .number(millis)
                    .number(after);
            requests.write(out);
            return out.done();
        }
    }
}
