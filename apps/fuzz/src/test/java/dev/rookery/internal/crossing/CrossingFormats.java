package dev.rookery.internal.crossing;

import dev.rookery.fuzz.Parser;
import dev.rookery.internal.wire.Bytes;
import java.util.stream.Stream;

/** Lends this package's parser to the fuzz targets. */
public final class CrossingFormats {
    private CrossingFormats() {}

    public static Parser<?> messages(Stream<Bytes> seeds) {
        return Parser.wire(
                "messages between partitions",
                Message::readAll,
                messages -> Parser.written(out -> messages.forEach(message -> message.write(out))),
                seeds);
    }
}
