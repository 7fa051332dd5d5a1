package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.replica.Ward;
import dev.rookery.internal.session.Session;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Sha256;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One record of a bundle, and its place in the order of its sender's. */
sealed interface Item {
    /** The same for every copy. */
    Bytes key();

    /** Whether it may be logged, once those that {@code marks} has seen are. If so, {@code marks} sees it too. */
    boolean takeTurn(Map<Object, Long> marks);

    /** How much room it takes among the commands that wait to run. */
    int commands();

    /** Its entry has come, and it is its turn. */
    void apply(Desk desk);

    /** Only for a request that has been checked. */
    static Item of(Signed signed, Ward ward) {
        return new FromClient(keyOf(signed), signed.signer(), Request.read(signed.body()), ward);
    }

    /** Only for a fact that is proven, and so was made by an honest replica. */
    static Item of(Fact fact, Ward ward, Crossing.@Nullable Testimony testimony) {
        if (fact.from() != ward.site().self().partition()) {
            return new FromPartition(
                    fact.hash(), fact, requireNonNull(testimony).numberOf(fact.content()), testimony);
        }
        Decoder in = new Decoder(fact.content());
        return new FromTimer(fact.hash(), in.number(), in.rest(), ward);
    }

    static Bytes keyOf(Signed request) {
        Encoder signer = new Encoder().flag(false);
        request.signer().write(signer);
        return Sha256.of(signer.done(), request.body());
    }

    /** Where items take effect. */
    interface Desk {
        void request(Peer client, Request request);

        void message(Fact message);
    }

    record FromClient(Bytes key, Peer client, Request request, Ward ward) implements Item {
        @Override
        public boolean takeTurn(Map<Object, Long> marks) {
            Session session = session();
            if (session == null || !(request instanceof Request.Submit submit)) {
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
            Session session = session();
            return session != null && !session.holdsTooMuch() && request instanceof Request.Submit submit
                    ? submit.requests().count()
                    : 0;
        }

        @Override
        public void apply(Desk desk) {
            desk.request(client, request);
        }

        private @Nullable Session session() {
            return request instanceof Request.Submit submit
                    ? ward.site().sessions().peek(submit.session(), client)
                    : null;
        }
    }

    /** The number is 0 unless the message is numbered. */
    record FromPartition(Bytes key, Fact message, long number, Crossing.Testimony testimony) implements Item {
        @Override
        public boolean takeTurn(Map<Object, Long> marks) {
            long mark = marks.getOrDefault(message.from(), testimony.accepted(message.from()));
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

    record FromTimer(Bytes key, long dueMillis, Bytes fire, Ward ward) implements Item {
        /** The key under which {@code marks} has the time of the entry that is being made. */
        static final String NOW = "now";

        @Override
        public boolean takeTurn(Map<Object, Long> marks) {
            return dueMillis
                    <= Math.max(
                            marks.getOrDefault(NOW, 0L), ward.site().sessions().nowMillis());
        }

        @Override
        public int commands() {
            return 1;
        }

        @Override
        public void apply(Desk desk) {
            ward.fire(fire);
        }
    }
}
