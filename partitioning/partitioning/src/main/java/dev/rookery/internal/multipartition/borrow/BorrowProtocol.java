package dev.rookery.internal.multipartition.borrow;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.EncodingOrigin;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.ObjectCodec;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.multipartition.execution.RemoteReads;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectId;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the messages from a borrower to one lender: requests for objects, and then one completion with the writes and
 * events. An instance builds one completion.
 */
final class BorrowProtocol {
    /** The index of the outcome that a borrower sends to a lending coordinator. No request's index is that high. */
    static final int OUTCOME = 1 << 20;

    /** The index of a lender's {@link SmallKeyObjects}. No answer's index is that high. */
    static final int SMALL_KEYS = 1 << 20;

    private static final int WRITE = 0;
    private static final int EVENT = 1;

    /** A completion starts with one number, whose bits from this one on count lookaheads, and the lower ones requests. */
    private static final int LOOKAHEADS_SHIFT = 16;

    private final Encoder completion;

    /**
     * Starts a completion.
     *
     * @param requests how many remote reads the lender was sent
     * @param lookaheads how many lookaheads it was sent
     */
    BorrowProtocol(int requests, int lookaheads) {
        completion = new Encoder().number(lookaheads << LOOKAHEADS_SHIFT | requests);
    }

    static ByteSlice requestGet(String key, String name) {
        return new Encoder().text(key).text(name).done();
    }

    static ByteSlice requestScan(String key, NameRange range) {
        Encoder out =
                new Encoder().text(key).text(range.from()).text(range.to()).number(range.limit());
        return (range.descending() ? out.flag(true) : out).done();
    }

    static ByteSlice answer(ByteSlice request, CommandExecutor executor, TransactionView lender) {
        Decoder in = new Decoder(request);
        String key = in.text();
        String name = in.text();
        return in.hasMore()
                ? RemoteReads.answerScan(
                        executor, lender, key, new NameRange(name, in.text(), in.integer(), in.hasMore() && in.flag()))
                : RemoteReads.answerGet(executor, lender, key, name);
    }

    static int requests(ByteSlice completion) {
        return new Decoder(completion).integer() & ((1 << LOOKAHEADS_SHIFT) - 1);
    }

    static int lookaheads(ByteSlice completion) {
        return new Decoder(completion).integer() >> LOOKAHEADS_SHIFT;
    }

    /** @param converter for a command without builds, whose objects may be in the first release's encoding */
    static void complete(
            ByteSlice completion, @Nullable ObjectCodec converter, TransactionView lender, Consumer<String> keyCheck) {
        Decoder in = new Decoder(completion);
        in.integer();
        while (in.hasMore()) {
            int kind = in.upTo(EVENT);
            String key = in.text();
            if (kind == EVENT) {
                lender.emit(new Event(key, in.bytes().copy()));
            } else {
                keyCheck.accept(key);
                String name = in.text();
                ByteSlice encoded = in.bytes();
                if (encoded.length() == 0) {
                    lender.set(key, name, null);
                } else {
                    lender.set(
                            key,
                            name,
                            converter == null
                                    ? encoded.copy()
                                    : converter.restore(key, name, encoded, EncodingOrigin.PEER));
                }
            }
        }
    }

    /** Adds a write to the completion. An empty encoding deletes the object. */
    void write(ObjectId objectId, ByteSlice encoded) {
        completion.number(WRITE).text(objectId.key()).text(objectId.name()).bytes(encoded);
    }

    void emit(Event event) {
        completion.number(EVENT).text(event.key()).bytes(event.encoded());
    }

    ByteSlice completion() {
        return completion.done();
    }
}
