package dev.rookery.internal.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Lends this package's parsers to the fuzz targets. */
public final class OracleFormats {
    private OracleFormats() {}

    public static FuzzedParser<?> bulletins(Placement placement) {
        WorkloadSample sample = new WorkloadSample(new Random(1));
        sample.offer(Footprint.writes("a", "b"), placement);
        sample.offer(Footprint.reads("b", "c"), placement);
        return FuzzedParser.wire(
                "bulletin",
                OracleFormats::read,
                OracleFormats::write,
                Stream.of(
                                new WorkloadReport.Hints(1, 2, List.of("d"), sample.take()),
                                new WorkloadReport.Page(true, ByteSlice.EMPTY))
                        .map(OracleFormats::write));
    }

    private static WorkloadReport read(ByteSlice input) {
        WorkloadReport report = WorkloadReport.of(new Frame.PartitionMessages(input));
        if (report instanceof WorkloadReport.Hints hints && hints.sample().length() > 0) {
            WorkloadSample.read(
                    hints.sample(),
                    key -> key,
                    (keys, weight) -> assertThat(weight).isFinite().isNotNegative());
        }
        return report;
    }

    private static ByteSlice write(WorkloadReport report) {
        return ((Frame.PartitionMessages) report.frame()).messages();
    }
}
