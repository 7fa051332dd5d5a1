package dev.rookery.internal.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.fuzz.Parser;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Lends this package's parsers to the fuzz targets. */
public final class OracleFormats {
    private OracleFormats() {}

    public static Parser<?> bulletins(Placement placement) {
        Sample sample = new Sample(new Random(1));
        sample.offer(Footprint.writes("a", "b"), placement);
        sample.offer(Footprint.reads("b", "c"), placement);
        return Parser.wire(
                "bulletin",
                OracleFormats::read,
                OracleFormats::write,
                Stream.of(new Bulletin.Hints(1, 2, List.of("d"), sample.take()), new Bulletin.Page(true, Bytes.EMPTY))
                        .map(OracleFormats::write));
    }

    private static Bulletin read(Bytes input) {
        Bulletin bulletin = Bulletin.of(new Frame.Post(input));
        if (bulletin instanceof Bulletin.Hints hints && hints.sample().length() > 0) {
            Sample.read(
                    hints.sample(),
                    key -> key,
                    (keys, weight) -> assertThat(weight).isFinite().isNotNegative());
        }
        return bulletin;
    }

    private static Bytes write(Bulletin bulletin) {
        return ((Frame.Post) bulletin.frame()).messages();
    }
}
