package dev.rookery.internal.crossing;

import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import java.util.stream.Stream;

/** Lends this package's parser to the fuzz targets. */
public final class CrossingFormats {
    private CrossingFormats() {}

    public static FuzzedParser<?> messages(Stream<ByteSlice> seeds) {
        return FuzzedParser.wire(
                "messages between partitions",
                PartitionMessage::readAll,
                messages -> FuzzedParser.written(out -> messages.forEach(message -> message.write(out))),
                seeds);
    }
}
