package dev.rookery.internal.crossing;

import dev.rookery.PRObject;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.View;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Text;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run's first touches: its accesses to objects of another partition that did not come ahead. The owner answers each with what
 * it finds, or why it cannot, so all who run the handler also fail alike.
 */
final class Touches {
    private static final int MAX_TOUCHES = 10_000;
    private static final int MAX_TOUCHED_VALUES = 8;

    private final Service service;
    private int count;
    private long bytes;
    private Inbox.@Nullable Key missing;

    Touches(Service service) {
        this.service = service;
    }

    /** The owner's answer for one object. */
    static Bytes answerGet(Service service, View owner, String key, String name) {
        return answer(service, out -> {
            PRObject object = owner.get(key, name);
            out.raw(object == null ? Bytes.EMPTY : service.encode(object));
        });
    }

    /** The owner's answer for a range: each name, and its object. */
    static Bytes answerScan(Service service, View owner, String key, String from, String to, int limit) {
        return answer(
                service,
                out -> owner.scan(key, from, to, limit).forEach((name, object) -> {
                    service.withinLimit(
                            out.text(name).bytes(service.encode(object)).done(), "A scan that crosses partitions");
                }));
    }

    /** The value for lack of which the run was undone, or null. */
    Inbox.@Nullable Key missing() {
        return missing;
    }

    /** Counts one more, and returns how many there are. */
    int next() {
        if (++count > MAX_TOUCHES || bytes > (long) MAX_TOUCHED_VALUES * service.maxValueBytes()) {
            throw new IllegalStateException(
                    "The command reaches too much across partitions that its footprint does not name; work on it in parts.");
        }
        return count;
    }

    /** Reads an answer, or unwinds the handler if that has not come. */
    Decoder open(String key, Inbox.Key expected, @Nullable Bytes answer) {
        if (answer == null) {
            missing = expected;
            throw new Miss();
        }
        bytes += answer.length();
        Decoder in = new Decoder(answer);
        if (!in.flag()) {
            throw new IllegalStateException("The key " + Text.quote(key) + " cannot cross partitions. " + in.text());
        }
        return in;
    }

    private static Bytes answer(Service service, Consumer<Encoder> content) {
        Encoder out = new Encoder().flag(true);
        try {
            content.accept(out);
            return service.withinLimit(out.done(), "An object");
        } catch (CodecException | IllegalStateException e) {
            return new Encoder()
                    .flag(false)
                    .text(Text.cut(String.valueOf(e.getMessage()), 500))
                    .done();
        }
    }

    /** It never becomes an outcome. */
    private static final class Miss extends RuntimeException {
        Miss() {
            super("The command will run again when another partition's object has come.", null, false, false);
        }
    }
}
