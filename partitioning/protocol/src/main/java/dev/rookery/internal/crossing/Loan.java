package dev.rookery.internal.crossing;

import dev.rookery.internal.state.Event;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.Source;
import dev.rookery.internal.state.View;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;

/** What a borrower sends one lender: requests for objects, and then the completion, which this class gathers. */
final class Loan {
    private static final int WRITE = 0;
    private static final int EVENT = 1;

    private final Encoder completion;

    /** @param requests how many the lender was sent */
    Loan(int requests) {
        completion = new Encoder().number(requests);
    }

    static Bytes requestGet(String key, String name) {
        return new Encoder().text(key).text(name).done();
    }

    static Bytes requestScan(String key, String from, String to, int limit) {
        return new Encoder().text(key).text(from).text(to).number(limit).done();
    }

    static Bytes answer(Bytes request, Service service, View lender) {
        Decoder in = new Decoder(request);
        String key = in.text();
        String name = in.text();
        return in.hasMore()
                ? Touches.answerScan(service, lender, key, name, in.text(), in.integer())
                : Touches.answerGet(service, lender, key, name);
    }

    static int requests(Bytes completion) {
        return new Decoder(completion).integer();
    }

    static void complete(Bytes completion, Service service, View lender) {
        Decoder in = new Decoder(completion);
        in.integer();
        while (in.hasMore()) {
            int kind = in.upTo(EVENT);
            String key = in.text();
            if (kind == EVENT) {
                lender.emit(new Event(key, in.bytes().copy()));
            } else {
                String name = in.text();
                Bytes encoded = in.bytes();
                lender.set(key, name, encoded.length() == 0 ? null : service.restore(key, name, encoded, Source.PEER));
            }
        }
    }

    /** With no bytes, the object is removed. */
    void write(Place place, Bytes encoded) {
        completion.number(WRITE).text(place.key()).text(place.name()).bytes(encoded);
    }

    void emit(Event event) {
        completion.number(EVENT).text(event.key()).bytes(event.encoded());
    }

    Bytes completion() {
        return completion.done();
    }
}
