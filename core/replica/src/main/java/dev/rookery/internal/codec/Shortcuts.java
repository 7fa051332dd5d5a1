package dev.rookery.internal.codec;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Encoder;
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
 * Makes the {@link Shortcut} of a plain type: text, bytes, a boolean, an int, a long, a final class with its own codec,
 * or a list, record or class of those that has no annotation of Jackson's.
 */
final class Shortcuts {
    /** A field, and for a record its place in the constructor. */
    private record Part(Bytes label, Field field, int position, Shortcut shortcut) {}

    private final boolean isState;

    /** The classes that hold the one in hand. One that holds itself needs Jackson's limit on depth. */
    private final Set<Class<?>> holders = new HashSet<>();

    private Shortcuts(TypeCheck.Use use) {
        isState = use == TypeCheck.Use.STATE;
    }

    /** For a type that has passed its {@link TypeCheck}; null unless it is plain. */
    static @Nullable Shortcut of(JavaType type, TypeCheck.Use use) {
        try {
            return new Shortcuts(use).of(type);
        } catch (Unusual | ReflectiveOperationException notPlain) {
            return null;
        }
    }

    private Shortcut of(JavaType type) throws ReflectiveOperationException {
        Class<?> raw = type.getRawClass();
        Class<?> boxed = raw.isPrimitive() ? ClassUtil.wrapperType(raw) : raw;
        boolean nullable = !raw.isPrimitive();
        Unusual.unless(holders.isEmpty() || !PRObject.class.isAssignableFrom(raw));
        if (raw == String.class) {
            return new Shortcut((value, out) -> writeText((String) value, out), Shortcuts::readText, true);
        } else if (raw == byte[].class) {
            return new Shortcut(
                    (value, out) -> Items.string(out, Items.BYTES, Bytes.of((byte[]) value)),
                    in -> in.string(Items.BYTES).toArray(),
                    true);
        } else if (boxed == Boolean.class) {
            return new Shortcut(
                    (value, out) -> out.octet((Boolean) value ? Items.TRUE : Items.FALSE),
                    Shortcuts::readFlag,
                    nullable);
        } else if (boxed == Integer.class) {
            return new Shortcut(
                    (value, out) -> writeInteger((Integer) value, out), in -> Math.toIntExact(in.integer()), nullable);
        } else if (boxed == Long.class) {
            return new Shortcut((value, out) -> writeInteger((Long) value, out), Items::integer, nullable);
        } else if (raw == Void.class) {
            return new Shortcut((value, out) -> Unusual.unless(false), Shortcuts::readNull, false);
        } else if (raw == List.class) {
            return list(of(type.getContentType()));
        }
        Encoded encoded = raw.getAnnotation(Encoded.class);
        Unusual.unless(encoded == null ? PlainBeans.include(type) : type.isFinal());
        return encoded == null ? bean(type) : own(raw, OwnCodecs.create(encoded));
    }

    private static void writeText(String text, Encoder out) {
        Unusual.unless(Texts.isWellFormed(text));
        Items.string(out, Items.TEXT, Bytes.of(text.getBytes(StandardCharsets.UTF_8)));
    }

    private static String readText(Items in) {
        Bytes utf8 = in.string(Items.TEXT);
        String text = new String(utf8.array(), utf8.offset(), utf8.length(), StandardCharsets.UTF_8);
        // It may stand for bytes that are not UTF-8.
        Unusual.unless(text.indexOf('\uFFFD') < 0);
        return text;
    }

    private static void writeInteger(long value, Encoder out) {
        Items.head(out, value < 0 ? Items.NEGATIVE : Items.UNSIGNED, value < 0 ? ~value : value);
    }

    private static boolean readFlag(Items in) {
        boolean set = in.skip(Items.TRUE);
        Unusual.unless(set || in.skip(Items.FALSE));
        return set;
    }

    private static @Nullable Object readNull(Items in) {
        in.expect(Items.NULL);
        return null;
    }

    private Shortcut list(Shortcut item) {
        return new Shortcut(
                (value, out) -> {
                    // In state, other kinds of list have tags.
                    Unusual.unless(!isState || value.getClass() == ArrayList.class);
                    List<?> list = (List<?>) value;
                    Items.head(out, Items.ARRAY, list.size());
                    for (Object next : list) {
                        item.write(next, out);
                    }
                },
                in -> {
                    List<@Nullable Object> list = new ArrayList<>();
                    for (int left = in.length(Items.ARRAY); left > 0; left--) {
                        list.add(item.read(in));
                    }
                    return list;
                },
                true);
    }

    private static Shortcut own(Class<?> type, Codec<Object> codec) {
        return new Shortcut(
                (value, out) -> {
                    Encoder content = new Encoder(128);
                    codec.write(type.cast(value), new DataOutputStream(streamInto(content)));
                    Items.string(out, Items.BYTES, content.done());
                },
                in -> {
                    Bytes content = in.string(Items.BYTES);
                    return type.cast(codec.read(new DataInputStream(
                            new ByteArrayInputStream(content.array(), content.offset(), content.length()))));
                },
                true);
    }

    private Shortcut bean(JavaType type) throws ReflectiveOperationException {
        Class<?> raw = type.getRawClass();
        List<RecordComponent> components = raw.isRecord() ? List.of(raw.getRecordComponents()) : List.of();
        Constructor<?> constructor = raw.getDeclaredConstructor(
                components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
        Part[] parts =
                parts(type, components.stream().map(RecordComponent::getName).toList());
        // Jackson has two forms for a class without fields.
        Unusual.unless(raw.isRecord() ? parts.length == components.size() : parts.length > 0);
        Unusual.unless(constructor.trySetAccessible());
        return new Shortcut(
                (value, out) -> {
                    Unusual.unless(value.getClass() == raw);
                    out.octet(Items.OPEN_MAP);
                    for (Part part : parts) {
                        part.shortcut.write(part.field.get(value), out.raw(part.label));
                    }
                    out.octet(Items.END);
                },
                raw.isRecord() ? in -> readRecord(constructor, parts, in) : in -> readObject(constructor, parts, in),
                true);
    }

    private Part[] parts(JavaType type, List<String> components) throws ReflectiveOperationException {
        Unusual.unless(holders.add(type.getRawClass()));
        List<Part> parts = new ArrayList<>();
        for (BeanPropertyDefinition property :
                Cbor.MAPPER.getSerializationConfig().introspect(type).findProperties()) {
            Unusual.unless(property.hasField() && !property.hasGetter() && !property.hasSetter());
            Field field = property.getField().getAnnotated();
            Unusual.unless(field.trySetAccessible());
            Encoder label = new Encoder();
            writeText(property.getName(), label);
            parts.add(new Part(
                    label.done(),
                    field,
                    components.indexOf(field.getName()),
                    of(property.getField().getType())));
        }
        holders.remove(type.getRawClass());
        return parts.toArray(Part[]::new);
    }

    private static Object readRecord(Constructor<?> constructor, Part[] parts, Items in)
            throws IOException, ReflectiveOperationException {
        @Nullable Object[] arguments = new Object[parts.length];
        in.expect(Items.OPEN_MAP);
        for (Part part : parts) {
            in.expect(part.label);
            arguments[part.position] = part.shortcut.read(in);
        }
        in.expect(Items.END);
        return constructor.newInstance(arguments);
    }

    private static Object readObject(Constructor<?> constructor, Part[] parts, Items in)
            throws IOException, ReflectiveOperationException {
        in.expect(Items.OPEN_MAP);
        Object object = constructor.newInstance();
        for (Part part : parts) {
            in.expect(part.label);
            part.field.set(object, part.shortcut.read(in));
        }
        in.expect(Items.END);
        return object;
    }

    /** It takes no lock, unlike a {@code ByteArrayOutputStream}. */
    private static OutputStream streamInto(Encoder out) {
        return new OutputStream() {
            @Override
            public void write(int value) {
                out.octet(value);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                out.raw(new Bytes(bytes, offset, length));
            }
        };
    }
}
