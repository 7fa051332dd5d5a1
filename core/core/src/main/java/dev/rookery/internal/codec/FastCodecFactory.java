package dev.rookery.internal.codec;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes the {@link FastCodec} of a plain type: text, bytes, a boolean, an int, a long, a final class with its own
 * codec, or a list, record or class of plain types that has no Jackson annotation.
 */
final class FastCodecFactory {
    /** A field, and for a record its index among the constructor's parameters. */
    private record EncodedField(ByteSlice label, Field field, int position, FastCodec fastCodec) {}

    private final boolean isState;

    /**
     * The classes that enclose the one being inspected. A recursive class is left to Jackson, which limits the depth.
     */
    private final Set<Class<?>> enclosingClasses = new HashSet<>();

    private FastCodecFactory(TypeValidator.Use use) {
        isState = use == TypeValidator.Use.STATE;
    }

    /** For a type that has passed its {@link TypeValidator}; null unless the type is plain. */
    static @Nullable FastCodec of(JavaType type, TypeValidator.Use use) {
        try {
            return new FastCodecFactory(use).of(type);
        } catch (FastPathMiss | ReflectiveOperationException notPlain) {
            return null;
        }
    }

    private FastCodec of(JavaType type) throws ReflectiveOperationException {
        Class<?> raw = type.getRawClass();
        Class<?> boxed = raw.isPrimitive() ? ClassUtil.wrapperType(raw) : raw;
        boolean nullable = !raw.isPrimitive();
        FastPathMiss.unless(enclosingClasses.isEmpty() || !PRObject.class.isAssignableFrom(raw));
        if (raw == String.class) {
            return new FastCodec((value, out) -> writeText((String) value, out), FastCodecFactory::readText, true);
        } else if (raw == byte[].class) {
            return new FastCodec(
                    (value, out) -> CborPrimitives.string(out, CborPrimitives.BYTES, ByteSlice.of((byte[]) value)),
                    in -> in.string(CborPrimitives.BYTES).toArray(),
                    true);
        } else if (boxed == Boolean.class) {
            return new FastCodec(
                    (value, out) -> out.octet((Boolean) value ? CborPrimitives.TRUE : CborPrimitives.FALSE),
                    FastCodecFactory::readFlag,
                    nullable);
        } else if (boxed == Integer.class) {
            return new FastCodec(
                    (value, out) -> writeInteger((Integer) value, out), in -> Math.toIntExact(in.integer()), nullable);
        } else if (boxed == Long.class) {
            return new FastCodec((value, out) -> writeInteger((Long) value, out), CborPrimitives::integer, nullable);
        } else if (raw == Void.class) {
            return new FastCodec((value, out) -> FastPathMiss.unless(false), FastCodecFactory::readNull, false);
        } else if (raw == List.class) {
            return list(of(type.getContentType()));
        }
        Encoded encoded = raw.getAnnotation(Encoded.class);
        FastPathMiss.unless(encoded == null ? FastPathEligibility.isEligible(type) : type.isFinal());
        return encoded == null ? bean(type) : userCodec(raw, UserCodecIntrospector.create(encoded));
    }

    private static void writeText(String text, Encoder out) {
        FastPathMiss.unless(StringModule.isWellFormed(text));
        CborPrimitives.string(out, CborPrimitives.TEXT, ByteSlice.of(text.getBytes(StandardCharsets.UTF_8)));
    }

    private static String readText(CborPrimitives in) {
        ByteSlice utf8 = in.string(CborPrimitives.TEXT);
        String text = new String(utf8.array(), utf8.offset(), utf8.length(), StandardCharsets.UTF_8);
        // U+FFFD may have replaced bytes that are not valid UTF-8.
        FastPathMiss.unless(text.indexOf('\uFFFD') < 0);
        return text;
    }

    private static void writeInteger(long value, Encoder out) {
        CborPrimitives.head(
                out, value < 0 ? CborPrimitives.NEGATIVE : CborPrimitives.UNSIGNED, value < 0 ? ~value : value);
    }

    private static boolean readFlag(CborPrimitives in) {
        boolean set = in.skip(CborPrimitives.TRUE);
        FastPathMiss.unless(set || in.skip(CborPrimitives.FALSE));
        return set;
    }

    private static @Nullable Object readNull(CborPrimitives in) {
        in.expect(CborPrimitives.NULL);
        return null;
    }

    private FastCodec list(FastCodec item) {
        return new FastCodec(
                (value, out) -> {
                    // In state, other kinds of list have tags.
                    FastPathMiss.unless(!isState || value.getClass() == ArrayList.class);
                    List<?> list = (List<?>) value;
                    CborPrimitives.head(out, CborPrimitives.ARRAY, list.size());
                    for (Object next : list) {
                        item.write(next, out);
                    }
                },
                in -> {
                    List<@Nullable Object> list = new ArrayList<>();
                    for (int left = in.length(CborPrimitives.ARRAY); left > 0; left--) {
                        list.add(item.read(in));
                    }
                    return list;
                },
                true);
    }

    private static FastCodec userCodec(Class<?> type, Codec<Object> codec) {
        return new FastCodec(
                (value, out) -> {
                    Encoder content = new Encoder(128);
                    codec.write(type.cast(value), new DataOutputStream(streamInto(content)));
                    CborPrimitives.string(out, CborPrimitives.BYTES, content.done());
                },
                in -> {
                    ByteSlice content = in.string(CborPrimitives.BYTES);
                    return type.cast(codec.read(new DataInputStream(
                            new ByteArrayInputStream(content.array(), content.offset(), content.length()))));
                },
                true);
    }

    private FastCodec bean(JavaType type) throws ReflectiveOperationException {
        Class<?> raw = type.getRawClass();
        List<RecordComponent> components = raw.isRecord() ? List.of(raw.getRecordComponents()) : List.of();
        Constructor<?> constructor = raw.getDeclaredConstructor(
                components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
        EncodedField[] parts =
                parts(type, components.stream().map(RecordComponent::getName).toList());
        // Jackson has two forms for a class without fields.
        FastPathMiss.unless(raw.isRecord() ? parts.length == components.size() : parts.length > 0);
        FastPathMiss.unless(constructor.trySetAccessible());
        return new FastCodec(
                (value, out) -> {
                    FastPathMiss.unless(value.getClass() == raw);
                    out.octet(CborPrimitives.OPEN_MAP);
                    for (EncodedField part : parts) {
                        part.fastCodec.write(part.field.get(value), out.raw(part.label));
                    }
                    out.octet(CborPrimitives.END);
                },
                raw.isRecord() ? in -> readRecord(constructor, parts, in) : in -> readObject(constructor, parts, in),
                true);
    }

    private EncodedField[] parts(JavaType type, List<String> components) throws ReflectiveOperationException {
        FastPathMiss.unless(enclosingClasses.add(type.getRawClass()));
        List<EncodedField> parts = new ArrayList<>();
        for (BeanPropertyDefinition property :
                Cbor.MAPPER.getSerializationConfig().introspect(type).findProperties()) {
            FastPathMiss.unless(property.hasField() && !property.hasGetter() && !property.hasSetter());
            Field field = property.getField().getAnnotated();
            FastPathMiss.unless(field.trySetAccessible());
            Encoder label = new Encoder();
            writeText(property.getName(), label);
            parts.add(new EncodedField(
                    label.done(),
                    field,
                    components.indexOf(field.getName()),
                    of(property.getField().getType())));
        }
        enclosingClasses.remove(type.getRawClass());
        return parts.toArray(EncodedField[]::new);
    }

    private static Object readRecord(Constructor<?> constructor, EncodedField[] parts, CborPrimitives in)
            throws IOException, ReflectiveOperationException {
        @Nullable Object[] arguments = new Object[parts.length];
        in.expect(CborPrimitives.OPEN_MAP);
        for (EncodedField part : parts) {
            in.expect(part.label);
            arguments[part.position] = part.fastCodec.read(in);
        }
        in.expect(CborPrimitives.END);
        return constructor.newInstance(arguments);
    }

    private static Object readObject(Constructor<?> constructor, EncodedField[] parts, CborPrimitives in)
            throws IOException, ReflectiveOperationException {
        in.expect(CborPrimitives.OPEN_MAP);
        Object object = constructor.newInstance();
        for (EncodedField part : parts) {
            in.expect(part.label);
            part.field.set(object, part.fastCodec.read(in));
        }
        in.expect(CborPrimitives.END);
        return object;
    }

    /** A stream that takes no lock, unlike a {@code ByteArrayOutputStream}. */
    private static OutputStream streamInto(Encoder out) {
        return new OutputStream() {
            @Override
            public void write(int value) {
                out.octet(value);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                out.raw(new ByteSlice(bytes, offset, length));
            }
        };
    }
}
