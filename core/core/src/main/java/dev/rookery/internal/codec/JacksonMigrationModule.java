package dev.rookery.internal.codec;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.deser.std.StdScalarDeserializer;
import com.fasterxml.jackson.databind.deser.std.StringDeserializer;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.module.SimpleKeyDeserializers;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.CollectionType;
import com.fasterxml.jackson.databind.type.MapType;
import com.fasterxml.jackson.dataformat.cbor.CBORParser;
import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Teaches {@link JacksonMigration} the forms that are Rookery's own: of strings, keys, references and collections. */
final class JacksonMigrationModule extends BeanDeserializerModifier {
    private static final long serialVersionUID = 1;

    private interface Reader {
        @Nullable
        Object read(JsonParser in, DeserializationContext context, Plain plain) throws IOException;
    }

    /** What Jackson would do by itself. */
    private interface Plain {
        Object read() throws IOException;
    }

    private JacksonMigrationModule() {}

    static SimpleModule create() {
        SimpleModule module = new SimpleModule();
        module.setKeyDeserializers(new LaterKeys());
        return module.addDeserializer(BitSet.class, new LaterType<>())
                .addDeserializer(HashMap.class, new LaterType<>())
                .addDeserializer(HashSet.class, new LaterType<>())
                .addAbstractTypeMapping(Set.class, LinkedHashSet.class)
                .addDeserializer(String.class, new TextReader<>(String.class, text -> text))
                .addDeserializer(Character.class, new TextReader<>(Character.class, Scalars::onlyChar))
                .addDeserializer(char.class, new TextReader<>(char.class, Scalars::onlyChar))
                .addDeserializer(char[].class, new TextReader<>(char[].class, String::toCharArray))
                .setDeserializerModifier(new JacksonMigrationModule());
    }

    static JsonDeserializer<?> orReference(Class<?> type, JsonDeserializer<?> plain) {
        return PRObject.class.isAssignableFrom(type) ? new Around(plain, JacksonMigrationModule::readReference) : plain;
    }

    @Override
    public JsonDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> plain) {
        return orReference(bean.getBeanClass(), plain);
    }

    @Override
    public JsonDeserializer<?> modifyCollectionDeserializer(
            DeserializationConfig config, CollectionType type, BeanDescription bean, JsonDeserializer<?> plain) {
        return new Around(plain, JacksonMigrationModule::readTagged);
    }

    @Override
    public JsonDeserializer<?> modifyMapDeserializer(
            DeserializationConfig config, MapType type, BeanDescription bean, JsonDeserializer<?> plain) {
        return new Around(plain, JacksonMigrationModule::readTagged);
    }

    @Override
    public KeyDeserializer modifyKeyDeserializer(DeserializationConfig config, JavaType type, KeyDeserializer plain) {
        return new KeyDeserializer() {
            @Override
            public @Nullable Object deserializeKey(String text, DeserializationContext context) throws IOException {
                readerOf(context).checkNumberLength(type.isTypeOrSubTypeOf(Number.class) ? text.length() : 0);
                String key = KeyCodec.unescape(text);
                return key == null ? null : plain.deserializeKey(key, context);
            }
        };
    }

    private static Object readTagged(JsonParser in, DeserializationContext context, Plain plain) throws IOException {
        int tag = in instanceof CBORParser cbor ? cbor.getCurrentTag() : CborReader.NO_TAG;
        return ImmutableTags.restore(tag, plain.read(), Object.class);
    }

    private static Object readReference(JsonParser in, DeserializationContext context, Plain plain) throws IOException {
        ReferenceResolver references = readerOf(context).references();
        if (references == null || !in.isExpectedStartArrayToken()) {
            return plain.read();
        }
        String[] parts = context.readValue(in, String[].class);
        return references.objectAt(new ReferenceResolver.Target(parts[0], parts[1], parts[2]));
    }

    private static CborReader readerOf(DeserializationContext context) {
        return (CborReader) context.getAttribute(CborReader.class);
    }

    /** For a type that the first release refused. A class may have gained such a field, which those bytes then lack. */
    private static final class LaterType<T> extends JsonDeserializer<T> {
        @Override
        public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
            throw new IOException("The first release wrote no such value.");
        }
    }

    /** As {@link LaterType}, for keys. */
    private static final class LaterKeys extends SimpleKeyDeserializers {
        private static final long serialVersionUID = 1;

        @Override
        public @Nullable KeyDeserializer findKeyDeserializer(
                JavaType type, DeserializationConfig config, BeanDescription bean) {
            return KeyCodec.applies(type.getRawClass())
                    ? null
                    : new KeyDeserializer() {
                        @Override
                        public Object deserializeKey(String key, DeserializationContext context) throws IOException {
                            throw new IOException("The first release wrote no such key.");
                        }
                    };
        }
    }

    private static final class Around extends DelegatingDeserializer {
        private static final long serialVersionUID = 1;

        private final transient Reader reader;

        Around(JsonDeserializer<?> plain, Reader reader) {
            super(plain);
            this.reader = reader;
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> plain) {
            return new Around(plain, reader);
        }

        @Override
        public @Nullable Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
            return reader.read(in, context, () -> super.deserialize(in, context));
        }

        @Override
        public @Nullable Object deserializeWithType(
                JsonParser in, DeserializationContext context, TypeDeserializer types) throws IOException {
            return reader.read(in, context, () -> super.deserializeWithType(in, context, types));
        }
    }

    private static final class TextReader<T> extends StdScalarDeserializer<T> {
        private static final long serialVersionUID = 1;

        private final transient Function<String, T> fromText;

        TextReader(Class<T> type, Function<String, T> fromText) {
            super(type);
            this.fromText = fromText;
        }

        @Override
        public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
            return fromText.apply(
                    in.hasToken(JsonToken.VALUE_EMBEDDED_OBJECT)
                            ? CborReader.textOfUnits(ByteSlice.of(in.getBinaryValue()))
                            : StringDeserializer.instance.deserialize(in, context));
        }

        /** Also the value of a record component that the bytes lack. */
        @Override
        public @Nullable T getNullValue(DeserializationContext context) {
            return handledType().isPrimitive() ? fromText.apply("\0") : null;
        }
    }
}
