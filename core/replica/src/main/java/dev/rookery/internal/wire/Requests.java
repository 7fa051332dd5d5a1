package dev.rookery.internal.wire;

import java.util.List;

/**
 * Some commands of one session, in rising order, and the client's acknowledgement of results. A leader logs these bytes
 * as they came, and looks only at this header.
 *
 * @param acknowledged the client is done with every number up to this one, but for those in {@code stillOpen}. So one
 *     command that waits for another partition does not pin the results that come after it.
 * @param types the wire names that the commands refer to by index
 * @param commands for each of {@code count} commands: its number, its type's index with its {@link Turn}, and its {@link Envelope#body()}
 */
public record Requests(long acknowledged, List<Long> stillOpen, List<String> types, int count, Bytes commands) {
    /** So that one {@code long} can mark any of them. */
    public static final int MAX_TYPES = 63;

    private static final Turn[] TURNS = Turn.values();

    /** Takes one command. */
    public interface Visitor {
        void command(int index, long number, int typeIndex, Turn turn, Bytes body);
    }

    public Requests {
        if (types.size() > MAX_TYPES || stillOpen.size() > Limits.MAX_OPEN_CALLS || count > Limits.MAX_OPEN_CALLS) {
            throw new MalformedException("too many commands or types in one frame");
        }
    }

    @SuppressWarnings("EnumOrdinal") // The order is fixed by the format.
    public static void add(Encoder commands, long number, int typeIndex, Turn turn, Bytes body) {
        commands.number(number)
                .number((long) typeIndex * TURNS.length + turn.ordinal())
                .bytes(body);
    }

    /** Without the commands. */
    public Requests acknowledgement() {
        return new Requests(acknowledged, stillOpen, List.of(), 0, Bytes.EMPTY);
    }

    public void forEach(Visitor visitor) {
        Decoder in = new Decoder(commands);
        for (int i = 0; i < count; i++) {
            long number = in.number();
            int code = in.upTo(types.size() * TURNS.length - 1);
            visitor.command(i, number, code / TURNS.length, TURNS[code % TURNS.length], in.bytes());
        }
    }

    /** About what it takes when written. */
    public int size() {
        return commands.length()
                + Long.BYTES * stillOpen.size()
                + types.stream().mapToInt(type -> 3 * type.length() + 3).sum();
    }

    public void write(Encoder out) {
        out.number(acknowledged)
                .list(stillOpen, (number, to) -> to.number(acknowledged - number))
                .list(types, (type, to) -> to.text(type))
                .number(count)
                .bytes(commands);
    }

    public static Requests read(Decoder in) {
        long acknowledged = in.number();
        return new Requests(
                acknowledged,
                in.list(Limits.MAX_OPEN_CALLS, from -> acknowledged - from.number()),
                in.list(MAX_TYPES, Decoder::text),
                in.integer(),
                in.bytes());
    }
}
