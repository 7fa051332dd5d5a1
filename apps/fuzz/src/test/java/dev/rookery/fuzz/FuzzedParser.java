package dev.rookery.fuzz;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One parser under test.
 *
 * @param refusals what it is documented to throw at bad input; anything else is a finding
 * @param check of what it has read; nothing may be thrown here, not even a refusal
 * @param seeds valid inputs
 */
public record FuzzedParser<T>(
        String name,
        List<Class<? extends Throwable>> refusals,
        Reader<T> reader,
        Check<T> check,
        List<ByteSlice> seeds) {
    public interface Reader<T> {
        T read(ByteSlice input) throws Exception;
    }

    public interface Check<T> {
        void of(T value) throws Exception;
    }

    /** A format of {@link Decoder}'s, in which what has been read must be written, and then be read as the same. */
    public static <T> FuzzedParser<T> wire(
            String name, Function<ByteSlice, T> reader, Function<T, ByteSlice> writer, Stream<ByteSlice> seeds) {
        return new FuzzedParser<>(
                name,
                List.of(MalformedException.class),
                reader::apply,
                value -> {
                    ByteSlice written = writer.apply(value);
                    same(writer.apply(reader.apply(written)), written);
                },
                seeds.distinct().toList());
    }

    /** One that takes any input, and has its checks within. */
    static FuzzedParser<ByteSlice> total(String name, Check<ByteSlice> run, Stream<ByteSlice> seeds) {
        return new FuzzedParser<>(name, List.of(), input -> input, run, seeds.toList());
    }

    public static ByteSlice written(Consumer<Encoder> writer) {
        Encoder out = new Encoder();
        writer.accept(out);
        return out.done();
    }

    public static void same(ByteSlice actual, ByteSlice expected) {
        if (!actual.equals(expected)) {
            HexFormat hex = HexFormat.of();
            throw new AssertionError(hex.formatHex(actual.toArray()) + " is not " + hex.formatHex(expected.toArray()));
        }
    }

    /** Returns the refusal, or null. */
    Throwable take(ByteSlice input) throws Exception {
        T value;
        try {
            value = reader.read(input);
        } catch (Exception | Error e) {
            if (refusals.stream().noneMatch(refusal -> refusal.isInstance(e))) {
                throw e;
            }
            return e;
        }
        check.of(value);
        return null;
    }
}
