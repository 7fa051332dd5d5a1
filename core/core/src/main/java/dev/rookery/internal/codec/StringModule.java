package dev.rookery.internal.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.StdScalarDeserializer;
import com.fasterxml.jackson.databind.deser.std.StringDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.StdScalarSerializer;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Encodes every string that Java can hold. CBOR text cannot hold an unpaired surrogate, which {@code substring} or
 * {@code charAt} may produce. Such a value is encoded as bytes. Such a map key, which must be text, is encoded as an
 * escape followed by the same bytes in hex.
 */
final class StringModule {
    /** The escape alone stands for the null key. */
    private static final String ESCAPE = "\uFFFF";

    static final JsonSerializer<Object> KEY_WRITER = new JsonSerializer<>() {
        @Override
        public void serialize(@Nullable Object key, JsonGenerator out, SerializerProvider provider) throws IOException {
            out.writeFieldName(key == null ? ESCAPE : escape(key.toString()));
        }
    };

    private StringModule() {}

    static SimpleModule module() {
        return new SimpleModule("texts")
                .addSerializer(new Writer<>(String.class, text -> text))
                .addSerializer(new Writer<>(Character.class, String::valueOf))
                .addSerializer(new Writer<>(char.class, String::valueOf))
                .addSerializer(new Writer<>(char[].class, String::new))
                .addDeserializer(String.class, new Reader<>(String.class, text -> text))
                .addDeserializer(Character.class, new Reader<>(Character.class, StringModule::onlyChar))
                .addDeserializer(char.class, new Reader<>(char.class, StringModule::onlyChar))
                .addDeserializer(char[].class, new Reader<>(char[].class, String::toCharArray))
                .addKeySerializer(String.class, KEY_WRITER)
                .addKeySerializer(Character.class, KEY_WRITER)
                .setDeserializerModifier(new BeanDeserializerModifier() {
                    @Override
                    public KeyDeserializer modifyKeyDeserializer(
                            DeserializationConfig config, JavaType type, KeyDeserializer plain) {
                        return new KeyReader(plain, type.isTypeOrSubTypeOf(Number.class));
                    }
                });
    }

    private static String escape(String key) {
        return isWellFormed(key) && !key.startsWith(ESCAPE)
                ? key
                : ESCAPE + HexFormat.of().formatHex(toBytes(key));
    }

    static boolean isWellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return StandardCharsets.UTF_8.newEncoder().canEncode(text);
            }
        }
        return true;
    }

    private static byte[] toBytes(String text) {
        return new Encoder().text(text).done().toArray();
    }

    private static String fromBytes(byte[] bytes) {
        return new Decoder(ByteSlice.of(bytes)).text();
    }

    private static char onlyChar(String text) {
        if (text.length() != 1) {
            throw new IllegalArgumentException("expected one character, but found " + text.length());
        }
        return text.charAt(0);
    }

    private static final class Writer<T> extends StdScalarSerializer<T> {
        private final Function<T, String> toText;

        Writer(Class<T> type, Function<T, String> toText) {
            super(type);
            this.toText = toText;
        }

        @Override
        public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
            String text = toText.apply(value);
            if (isWellFormed(text)) {
                // Jackson would split long text into chunks, a character at a time.
                byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
                out.writeUTF8String(utf8, 0, utf8.length);
            } else {
                out.writeBinary(toBytes(text));
            }
        }
    }

    private static final class Reader<T> extends StdScalarDeserializer<T> {
        private final Function<String, T> fromText;

        Reader(Class<T> type, Function<String, T> fromText) {
            super(type);
            this.fromText = fromText;
        }

        @Override
        public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
            return fromText.apply(
                    in.hasToken(JsonToken.VALUE_EMBEDDED_OBJECT)
                            ? fromBytes(in.getBinaryValue())
                            : StringDeserializer.instance.deserialize(in, context));
        }

        /** Also the value of a record component that older data lacks. */
        @Override
        public @Nullable T getNullValue(DeserializationContext context) {
            return handledType().isPrimitive() ? fromText.apply("\0") : null;
        }
    }

    private static final class KeyReader extends KeyDeserializer {
        private final KeyDeserializer plain;
        private final boolean isNumber;

        KeyReader(KeyDeserializer plain, boolean isNumber) {
            this.plain = plain;
            this.isNumber = isNumber;
        }

        @Override
        public @Nullable Object deserializeKey(String key, DeserializationContext context) throws IOException {
            if (key.equals(ESCAPE)) {
                return null;
            }
            if (isNumber) {
                context.getParser().streamReadConstraints().validateIntegerLength(key.length());
            }
            return plain.deserializeKey(
                    key.startsWith(ESCAPE) ? fromBytes(HexFormat.of().parseHex(key, 1, key.length())) : key, context);
        }
    }
}
