package dev.rookery.internal.replica;

import dev.rookery.fuzz.Parser;
import dev.rookery.internal.state.Accident;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.MalformedException;
import java.util.List;
import java.util.stream.Stream;

/** Lends this package's parser to the fuzz targets. */
public final class LogFormats {
    private LogFormats() {}

    /** An entry of another version is an {@link Accident}. */
    public static Parser<?> entries(Stream<Bytes> seeds) {
        Parser<Batch> wire = Parser.wire(
                "log entry", entry -> Batch.read(entry.toArray()), batch -> Bytes.of(batch.toBytes()), seeds);
        return new Parser<>(
                wire.name(),
                List.of(MalformedException.class, Accident.class),
                wire.reader(),
                wire.check(),
                wire.seeds());
    }
}
