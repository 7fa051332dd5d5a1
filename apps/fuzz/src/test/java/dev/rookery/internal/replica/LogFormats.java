package dev.rookery.internal.replica;

import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.log.Batch;
import java.util.List;
import java.util.stream.Stream;

/** Lends this package's parser to the fuzz targets. */
public final class LogFormats {
    private LogFormats() {}

    /** An entry of another version is an {@link ReplicaFatalError}. */
    public static FuzzedParser<?> entries(Stream<ByteSlice> seeds) {
        FuzzedParser<Batch> wire = FuzzedParser.wire(
                "log entry", entry -> Batch.read(entry.toArray()), batch -> ByteSlice.of(batch.toBytes()), seeds);
        return new FuzzedParser<>(
                wire.name(),
                List.of(MalformedException.class, ReplicaFatalError.class),
                wire.reader(),
                wire.check(),
                wire.seeds());
    }
}
