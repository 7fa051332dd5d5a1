package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import java.util.List;

/**
 * Some commands of one session, in rising order, and the client's acknowledgement of results. A leader logs these bytes
 * as they came, and looks only at this header.
 *
 * @param acknowledged the client is done with every number up to this one, except the numbers in {@code stillOpen}. So
 *     one command that waits for another partition does not pin the results that come after it.
 * @param types the wire names that the commands refer to by index
 * @param commands for each of {@code count} commands: its number, its type's index with its {@link SessionOrdering},
 *     and its {@link Envelope#body()}
 */
public record RequestBatch(long acknowledged, List<Long> stillOpen, List<String> types, int count, ByteSlice commands) {
    /** So that one {@code long} can hold a bit for each type. */
    public static final int MAX_TYPES = 63;

    private static final SessionOrdering[] ORDERINGS = SessionOrdering.values();

    /** Takes one command. */
    public interface Visitor {
        void command(int index, long number, int typeIndex, SessionOrdering ordering, ByteSlice body);
    }

    public RequestBatch {
        if (types.size() > MAX_TYPES
                || stillOpen.size() > SizeLimits.MAX_OPEN_CALLS
                || count > SizeLimits.MAX_OPEN_CALLS) {
            throw new MalformedException("too many commands or types in one frame");
        }
    }

    /** Appends the fields of a command that precede its body. The caller appends the body, after its length. */
    @SuppressWarnings("EnumOrdinal") // The order is fixed by the format.
    public static Encoder begin(Encoder commands, long number, int typeIndex, SessionOrdering ordering) {
        return commands.number(number).number((long) typeIndex * ORDERINGS.length + ordering.ordinal());
    }

    /** Without the commands. */
    public RequestBatch acknowledgement() {
        return new RequestBatch(acknowledged, stillOpen, List.of(), 0, ByteSlice.EMPTY);
    }

    public void forEach(Visitor visitor) {
        Decoder in = new Decoder(commands);
        for (int i = 0; i < count; i++) {
            long number = in.number();
            int code = in.upTo(types.size() * ORDERINGS.length - 1);
            visitor.command(i, number, code / ORDERINGS.length, ORDERINGS[code % ORDERINGS.length], in.bytes());
        }
    }

    /** The approximate encoded size, in bytes. */
    public int size() {
        int bytes = commands.length() + Long.BYTES * stillOpen.size();
        for (String type : types) {
            bytes += 3 * type.length() + 3;
        }
        return bytes;
    }

    public void write(Encoder out) {
        writeHead(out);
        out.raw(commands);
    }

    /** Writes all that precedes the bytes of the commands. */
    void writeHead(Encoder out) {
        out.number(acknowledged)
                .list(stillOpen, (number, to) -> to.number(acknowledged - number))
                .list(types, (type, to) -> to.text(type))
                .number(count)
                .number(commands.length());
    }

    public static RequestBatch read(Decoder in) {
        long acknowledged = in.number();
        return new RequestBatch(
                acknowledged,
                in.list(SizeLimits.MAX_OPEN_CALLS, from -> acknowledged - from.number()),
                in.list(MAX_TYPES, Decoder::text),
                in.integer(),
                in.bytes());
    }
}
