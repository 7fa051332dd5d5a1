package dev.rookery.internal.codec;

import java.lang.invoke.MethodType;
import java.time.DateTimeException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The codec of one of the JDK's value types. {@link Scalars} lists them. */
final class ScalarCodec<T> extends ValueCodec {
    private final Class<T> type;
    private final BiConsumer<T, CborWriter> writer;
    private final Function<CborReader, T> reader;
    private final @Nullable Function<String, T> parser;
    private final @Nullable T absent;
    private final boolean isImmutable;

    private ScalarCodec(
            Class<T> type,
            BiConsumer<T, CborWriter> writer,
            Function<CborReader, T> reader,
            @Nullable Function<String, T> parser,
            @Nullable T absent,
            boolean isImmutable) {
        this.type = type;
        this.writer = writer;
        this.reader = reader;
        this.parser = parser;
        this.absent = absent;
        this.isImmutable = isImmutable;
    }

    /** @param parser reads the type's text, which is the form of most map keys, and of a field that was a string */
    static <T> ScalarCodec<T> of(
            Class<T> type,
            BiConsumer<T, CborWriter> writer,
            Function<CborReader, T> reader,
            Function<String, T> parser) {
        return new ScalarCodec<>(type, writer, reader, parser, null, true);
    }

    static <T> ScalarCodec<T> ofText(Class<T> type, Function<T, String> formatter, Function<String, T> parser) {
        return of(type, (value, out) -> out.text(formatter.apply(value)), in -> parser.apply(text(in)), parser);
    }

    static <T> ScalarCodec<T> ofMutable(
            Class<T> type, BiConsumer<T, CborWriter> writer, Function<CborReader, T> reader) {
        return new ScalarCodec<>(type, writer, reader, null, null, false);
    }

    /** The codec of the primitive type that this one boxes. */
    ScalarCodec<T> primitive(Object zero) {
        return new ScalarCodec<>(type, writer, reader, parser, type.cast(zero), true);
    }

    Class<T> type() {
        return type;
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        writer.accept(type.cast(value), out);
    }

    @Override
    Object readValue(CborReader in) {
        try {
            if (parser == null || !in.isNext(Cbor.TEXT)) {
                return reader.apply(in);
            }
            String text = in.text();
            in.checkNumberLength(Number.class.isAssignableFrom(type) ? text.length() : 0);
            return parser.apply(text);
        } catch (DateTimeException | IllegalArgumentException | ArithmeticException e) {
            throw ValueException.holds("a value that is not a valid " + type.getSimpleName());
        }
    }

    @Override
    @Nullable
    Object absent() {
        return absent;
    }

    @Override
    boolean isImmutable() {
        return isImmutable;
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        Class<?> declared =
                absent == null ? type : MethodType.methodType(type).unwrap().returnType();
        return WireType.of(declared.getSimpleName().replace("Atomic", ""));
    }

    /** Also reads what a field held before it became a string. */
    static String text(CborReader in) {
        if (in.isIntegerNext()) {
            return Long.toString(in.integer());
        }
        return in.peek() == Cbor.TRUE || in.peek() == Cbor.FALSE ? Boolean.toString(in.flag()) : in.text();
    }
}
