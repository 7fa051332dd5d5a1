package dev.rookery.internal.store;

import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.scheduling.Footprint;
import org.jspecify.annotations.Nullable;

/**
 * A command that is scheduled for a later time. A timer is an object under its key, so it is undone, saved and digested
 * like any other. Its name starts with a character that users' names cannot start with, and sorts after them. A stored
 * timer is never changed.
 */
@WireName(Timer.WIRE_NAME)
public final class Timer extends PRObject {

    /** When a timer is due, and its key and name. */
    public record Due(long millis, String key, String name) {}

    public static final String PREFIX = "\uFFFF";

    /** A firing that is not exclusive drops a timer that has been widened so often, and needs more keys again. */
    public static final int MAX_SHARED_WIDENINGS = 8;

    static final String WIRE_NAME = "rookery.Timer";

    private static final ByteSlice LABEL = new Encoder().text(WIRE_NAME).done();

    public long dueMillis;
    public int widenings;
    private String type = "";
    private byte[] body = {};

    Timer() {}

    public Timer(long dueMillis, int widenings, Envelope command) {
        this.dueMillis = dueMillis;
        this.widenings = widenings;
        this.type = command.type();
        this.body = command.body().toArray();
    }

    /** The timer that is stored under this name with these bytes; null if there is no object, or it is no timer. */
    public static @Nullable Timer decode(String name, @Nullable ByteSlice encoded) {
        if (encoded == null
                || !name.startsWith(PREFIX)
                || encoded.length() < LABEL.length()
                || !LABEL.equals(new ByteSlice(encoded.array(), encoded.offset(), LABEL.length()))) {
            return null;
        }
        Decoder in = new Decoder(encoded);
        in.text();
        return (Timer) TypeCodec.stored(Timer.class).decodeObject(in.rest(), null);
    }

    public ByteSlice encode() {
        return TypeCodec.stored(Timer.class).encodeNamed(this);
    }

    /** The command that fires this timer, which is stored under the given key and name. */
    public Envelope fire(String key, String name) {
        Envelope command = command();
        return new Envelope(
                        SystemCommand.Timer.FIRE,
                        command.footprint().and(Footprint.writesObject(key, name)),
                        new Encoder().text(key).text(name).done())
                .withMayBeExclusive(command.mayBeExclusive())
                .withExclusive(widenings >= Envelope.MISSES_UNTIL_EXCLUSIVE);
    }

    public Envelope command() {
        return Envelope.read(type, ByteSlice.of(body));
    }

    /** The same timer, with another encoding of its command. */
    public Timer withPayload(ByteSlice payload) {
        return new Timer(dueMillis, widenings, command().withPayload(payload));
    }
}
