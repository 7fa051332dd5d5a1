package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Sha256;
import dev.rookery.internal.replica.ByzantineReplicaPort;
import dev.rookery.internal.routing.ChannelStateView;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.transport.PeerIdentity;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One record of a {@link SignedBatch}, with the rule that keeps its sender's records in order. */
sealed interface SignedRecord {
    /** Identifies the record, for deduplication. */
    ByteSlice key();

    /**
     * Whether this record is in order after the records that {@code marks} tracks. If so, {@code marks} is advanced
     * past this record.
     */
    boolean advanceIfInOrder(Map<Object, Long> marks);

    /** How many commands the record adds to those that wait to run, for flow control. */
    int commands();

    /** Applies the record, once it is logged and in order. */
    void apply(Applier applier);

    /** Only for a request that has been verified. */
    static SignedRecord of(SignedMessage signed, ByzantineReplicaPort port) {
        return new FromClient(keyOf(signed), signed.signer(), ClientRequest.read(signed.body()), port);
    }

    /** Only for a message that f + 1 replicas have attested, and that a correct replica therefore produced. */
    static SignedRecord of(
            AttestedMessage message, ByzantineReplicaPort port, @Nullable ChannelStateView channelState) {
        if (message.from() != port.state().self().partition()) {
            return new FromPartition(
                    message.hash(), message, requireNonNull(channelState).numberOf(message.content()), channelState);
        }
        Decoder in = new Decoder(message.content());
        return new FromTimer(message.hash(), in.number(), in.rest(), port);
    }

    static ByteSlice keyOf(SignedMessage request) {
        Encoder signer = new Encoder().flag(false);
        request.signer().write(signer);
        return Sha256.of(signer.done(), request.body());
    }

    /** Applies records to the partition state. */
    interface Applier {
        void request(PeerIdentity client, ClientRequest request);

        void message(AttestedMessage message);
    }

    record FromClient(ByteSlice key, PeerIdentity client, ClientRequest request, ByzantineReplicaPort port)
            implements SignedRecord {
        @Override
        public boolean advanceIfInOrder(Map<Object, Long> marks) {
            SessionState session = session();
            if (session == null || !(request instanceof ClientRequest.Submit submit)) {
                return true;
            }
            long mark = marks.getOrDefault(session, session.highestNumber());
            if (mark < submit.after()) {
                return false;
            }
            marks.put(session, submit.numbers().stream().reduce(mark, Math::max));
            return true;
        }

        /** Zero if the session's commands wait for the acknowledgement that this request carries. */
        @Override
        public int commands() {
            SessionState session = session();
            return session != null && !session.isOverBudget() && request instanceof ClientRequest.Submit submit
                    ? submit.requests().count()
                    : 0;
        }

        @Override
        public void apply(Applier applier) {
            applier.request(client, request);
        }

        private @Nullable SessionState session() {
            return request instanceof ClientRequest.Submit submit
                    ? port.state().sessions().peek(submit.session(), client)
                    : null;
        }
    }

    /** The number is 0 unless the message is numbered. */
    record FromPartition(ByteSlice key, AttestedMessage message, long number, ChannelStateView channelState)
            implements SignedRecord {
        @Override
        public boolean advanceIfInOrder(Map<Object, Long> marks) {
            long mark = marks.getOrDefault(message.from(), channelState.accepted(message.from()));
            if (number == mark + 1) {
                marks.put(message.from(), number);
            }
            return number <= mark + 1;
        }

        @Override
        public int commands() {
            return 0;
        }

        @Override
        public void apply(Applier applier) {
            applier.message(message);
        }
    }

    record FromTimer(ByteSlice key, long dueMillis, ByteSlice fire, ByzantineReplicaPort port) implements SignedRecord {
        /** The key in {@code marks} for the timestamp of the entry that is being built. */
        static final String NOW = "now";

        @Override
        public boolean advanceIfInOrder(Map<Object, Long> marks) {
            return dueMillis
                    <= Math.max(
                            marks.getOrDefault(NOW, 0L), port.state().sessions().nowMillis());
        }

        @Override
        public int commands() {
            return 1;
        }

        @Override
        public void apply(Applier applier) {
            port.fire(fire);
        }
    }
}
