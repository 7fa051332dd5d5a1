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

/** One record of a bundle, and its place in the order of its sender's. */
sealed interface SignedRecord {
    /** The same for every copy. */
    ByteSlice key();

    /** Whether it may be logged, once those that {@code marks} has seen are. If so, {@code marks} sees it too. */
    boolean takeTurn(Map<Object, Long> marks);

    /** How much room it takes among the commands that wait to run. */
    int commands();

    /** Its entry has come, and it is its turn. */
    void apply(Desk desk);

    /** Only for a request that has been checked. */
    static SignedRecord of(SignedMessage signed, ByzantineReplicaPort port) {
        return new FromClient(keyOf(signed), signed.signer(), ClientRequest.read(signed.body()), port);
    }

    /** Only for a fact that is proven, and so was made by an honest replica. */
    static SignedRecord of(AttestedMessage fact, ByzantineReplicaPort port, @Nullable ChannelStateView channelState) {
        if (fact.from() != port.state().self().partition()) {
            return new FromPartition(
                    fact.hash(), fact, requireNonNull(channelState).numberOf(fact.content()), channelState);
        }
        Decoder in = new Decoder(fact.content());
        return new FromTimer(fact.hash(), in.number(), in.rest(), port);
    }

    static ByteSlice keyOf(SignedMessage request) {
        Encoder signer = new Encoder().flag(false);
        request.signer().write(signer);
        return Sha256.of(signer.done(), request.body());
    }

    /** Where items take effect. */
    interface Desk {
        void request(PeerIdentity client, ClientRequest request);

        void message(AttestedMessage message);
    }

    record FromClient(ByteSlice key, PeerIdentity client, ClientRequest request, ByzantineReplicaPort port)
            implements SignedRecord {
        @Override
        public boolean takeTurn(Map<Object, Long> marks) {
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

        /** None if commands wait for the acknowledgement that it carries. */
        @Override
        public int commands() {
            SessionState session = session();
            return session != null && !session.holdsTooMuch() && request instanceof ClientRequest.Submit submit
                    ? submit.requests().count()
                    : 0;
        }

        @Override
        public void apply(Desk desk) {
            desk.request(client, request);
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
        public boolean takeTurn(Map<Object, Long> marks) {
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
        public void apply(Desk desk) {
            desk.message(message);
        }
    }

    record FromTimer(ByteSlice key, long dueMillis, ByteSlice fire, ByzantineReplicaPort port) implements SignedRecord {
        /** The key under which {@code marks} has the time of the entry that is being made. */
        static final String NOW = "now";

        @Override
        public boolean takeTurn(Map<Object, Long> marks) {
            return dueMillis
                    <= Math.max(
                            marks.getOrDefault(NOW, 0L), port.state().sessions().nowMillis());
        }

        @Override
        public int commands() {
            return 1;
        }

        @Override
        public void apply(Desk desk) {
            port.fire(fire);
        }
    }
}
