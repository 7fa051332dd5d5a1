package dev.rookery.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.sun.management.ThreadMXBean;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A family of parsers, of which an input's first byte chooses one. Without {@code -Dfuzz}, it reads the seeds and the
 * inputs that once found a fault.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class FuzzTarget {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** What an input may cause to be allocated, garbage included. A heap limit alone would miss most claimed lengths. */
    private static final long FREE_BYTES = 8 << 20;

    private static final long BYTES_PER_BYTE = 8 << 10;

    private static final int MAX_MESSAGE_CHARS = 1200;

    private List<FuzzedParser<?>> parsers;

    /** Kept inputs rest on their order, so new ones go at the end. */
    abstract List<FuzzedParser<?>> parsers() throws Exception;

    @BeforeAll
    void makeParsers() throws Exception {
        parsers = parsers();
    }

    Stream<Named<byte[]>> seeds() {
        return IntStream.range(0, parsers.size())
                .boxed()
                .flatMap(index -> parsers.get(index).seeds().stream()
                        .map(seed -> Named.of(
                                parsers.get(index).name(),
                                new Encoder().octet(index).raw(seed).done().toArray())));
    }

    @Test
    void theSeedsAreValid() throws Exception {
        for (FuzzedParser<?> parser : parsers) {
            assertThat(parser.seeds()).as(parser.name()).isNotEmpty();
            for (ByteSlice seed : parser.seeds()) {
                assertThat(parser.take(seed)).as(parser.name()).isNull();
            }
        }
    }

    @MethodSource("seeds")
    @FuzzTest
    void isReadOrRefused(byte[] input) throws Exception {
        if (input.length == 0 || input[0] < 0 || input[0] >= parsers.size()) {
            return;
        }
        FuzzedParser<?> parser = parsers.get(input[0]);
        ByteSlice rest = new ByteSlice(input, 1, input.length - 1);
        long allowed = FREE_BYTES + BYTES_PER_BYTE * input.length;
        if (allocatedBy(parser, rest) > allowed) {
            // The first time may have loaded classes.
            assertThat(allocatedBy(parser, rest)).as("bytes allocated").isLessThanOrEqualTo(allowed);
        }
    }

    private static long allocatedBy(FuzzedParser<?> parser, ByteSlice input) throws Exception {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        Throwable refusal = parser.take(input);
        if (refusal != null && refusal.getMessage().length() > MAX_MESSAGE_CHARS) {
            throw new AssertionError("The message is too long.", refusal);
        }
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }
}
