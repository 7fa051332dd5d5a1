package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The codecs of the JDK's value types. */
@SuppressWarnings("JavaUtilDate") // Users' fields have this type.
final class Scalars {
    private static final int UUID_BYTES = 16;
    private static final Map<Class<?>, ValueCodec> CODECS = all();

    private Scalars() {}

    static @Nullable ValueCodec of(Class<?> type) {
        return CODECS.get(type);
    }

    /** The codecs of the types that are not primitive, by the names that they have in a schema. */
    static Map<String, ValueCodec> byName() {
        return CODECS.keySet().stream()
                .filter(type -> !type.isPrimitive() && !type.getSimpleName().startsWith("Atomic"))
                .collect(Collectors.toUnmodifiableMap(Class::getSimpleName, CODECS::get));
    }

    private static Map<Class<?>, ValueCodec> all() {
        Map<Class<?>, ValueCodec> codecs = new HashMap<>();
        for (ScalarCodec<?> boxed : boxed()) {
            Class<?> primitive = MethodType.methodType(boxed.type()).unwrap().returnType();
            codecs.put(boxed.type(), boxed);
            codecs.put(primitive, boxed.primitive(Array.get(Array.newInstance(primitive, 1), 0)));
        }
        Stream.of(immutable(), mutable(), TimeCodecs.all())
                .flatMap(List::stream)
                .forEach(codec -> codecs.put(codec.type(), codec));
        return Map.copyOf(codecs);
    }

    private static List<ScalarCodec<?>> boxed() {
        return List.of(
                ScalarCodec.of(Boolean.class, (value, out) -> out.flag(value), CborReader::flag, Scalars::parseFlag),
                ScalarCodec.of(
                        Byte.class,
                        (value, out) -> out.integer(value),
                        in -> (byte) in.integer(Byte.MIN_VALUE, Byte.MAX_VALUE),
                        Byte::valueOf),
                ScalarCodec.of(
                        Short.class,
                        (value, out) -> out.integer(value),
                        in -> (short) in.integer(Short.MIN_VALUE, Short.MAX_VALUE),
                        Short::valueOf),
                ScalarCodec.of(Integer.class, (value, out) -> out.integer(value), CborReader::int32, Integer::valueOf),
                ScalarCodec.of(Long.class, (value, out) -> out.integer(value), NumberCodecs::readLong, Long::valueOf),
                ScalarCodec.of(
                        Float.class,
                        (value, out) -> out.float32(value),
                        in -> (float) NumberCodecs.readDouble(in),
                        Float::valueOf),
                ScalarCodec.of(
                        Double.class, (value, out) -> out.float64(value), NumberCodecs::readDouble, Double::valueOf),
                ScalarCodec.ofText(Character.class, String::valueOf, Scalars::onlyChar));
    }

    private static List<ScalarCodec<?>> immutable() {
        return List.of(
                ScalarCodec.ofText(String.class, text -> text, text -> text),
                ScalarCodec.of(
                        BigInteger.class, NumberCodecs::writeBigInteger, NumberCodecs::readBigInteger, BigInteger::new),
                ScalarCodec.of(
                        BigDecimal.class, NumberCodecs::writeBigDecimal, NumberCodecs::readBigDecimal, BigDecimal::new),
                ScalarCodec.of(UUID.class, Scalars::writeUuid, Scalars::readUuid, UUID::fromString),
                ScalarCodec.ofText(Currency.class, Currency::getCurrencyCode, Currency::getInstance),
                ScalarCodec.ofText(Locale.class, Scalars::languageTag, Scalars::parseLocale),
                ScalarCodec.ofText(URI.class, Scalars::uriText, URI::create));
    }

    private static List<ScalarCodec<?>> mutable() {
        return List.of(
                ScalarCodec.ofMutable(
                        byte[].class,
                        (value, out) -> out.bytes(value),
                        in -> in.bytes().toArray()),
                ScalarCodec.ofMutable(
                        char[].class,
                        (value, out) -> out.text(new String(value)),
                        in -> in.text().toCharArray()),
                ScalarCodec.ofMutable(
                        BitSet.class,
                        (value, out) -> out.bytes(exactly(BitSet.class, value).toByteArray()),
                        in -> BitSet.valueOf(in.bytes().toArray())),
                ScalarCodec.ofMutable(
                        Date.class,
                        (value, out) -> out.integer(exactly(Date.class, value).getTime()),
                        in -> new Date(in.integer())),
                ScalarCodec.ofMutable(
                        AtomicBoolean.class, (value, out) -> out.flag(value.get()), in -> new AtomicBoolean(in.flag())),
                ScalarCodec.ofMutable(
                        AtomicInteger.class,
                        (value, out) -> out.integer(value.get()),
                        in -> new AtomicInteger(in.int32())),
                ScalarCodec.ofMutable(
                        AtomicLong.class, (value, out) -> out.integer(value.get()), in -> new AtomicLong(in.integer())),
                ScalarCodec.ofMutable(Void.class, (value, out) -> out.octet(Cbor.NULL), in -> {
                    throw in.unexpected("null");
                }));
    }

    private static <T> T exactly(Class<T> declared, T value) {
        if (requireNonNull(value).getClass() != declared) {
            String name = declared.getSimpleName();
            throw ValueException.holds(
                    "a subclass of " + name + ", which would not come back as itself", "copy it into a plain " + name);
        }
        return value;
    }

    static boolean parseFlag(String text) {
        if (!text.equals("true") && !text.equals("false")) {
            throw ValueException.holds("text where a boolean belongs");
        }
        return text.equals("true");
    }

    static char onlyChar(String text) {
        if (text.length() != 1) {
            throw ValueException.holds("text of " + text.length() + " characters where one belongs");
        }
        return text.charAt(0);
    }

    private static void writeUuid(UUID value, CborWriter out) {
        out.head(Cbor.BYTES, UUID_BYTES);
        out.eightBytes(value.getMostSignificantBits());
        out.eightBytes(value.getLeastSignificantBits());
    }

    private static UUID readUuid(CborReader in) {
        ByteSlice bytes = in.bytes();
        if (bytes.length() != UUID_BYTES) {
            throw ValueException.holds("a value that is not a valid UUID");
        }
        ByteBuffer halves = ByteBuffer.wrap(bytes.array(), bytes.offset(), UUID_BYTES);
        return new UUID(halves.getLong(), halves.getLong());
    }

    private static String languageTag(Locale locale) {
        String tag = locale.toLanguageTag();
        if (!Locale.forLanguageTag(tag).equals(locale)) {
            throw ValueException.holds("a Locale that has no language tag", "make it with Locale.forLanguageTag");
        }
        return tag;
    }

    private static Locale parseLocale(String tag) {
        Locale locale = Locale.forLanguageTag(tag);
        if (!locale.toLanguageTag().equals(tag)) {
            throw ValueException.holds("a value that is not a valid Locale");
        }
        return locale;
    }

    /** {@code resolve} and {@code normalize} can make a URI whose text means another. */
    private static String uriText(URI uri) {
        try {
            if (new URI(uri.toString()).equals(uri)) {
                return uri.toString();
            }
        } catch (URISyntaxException e) {
            // Refused below.
        }
        throw ValueException.holds("a URI that its own text does not restore", "make it with URI.create");
    }
}
