package dev.rookery.internal.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.ContextualSerializer;
import com.fasterxml.jackson.databind.type.CollectionType;
import com.fasterxml.jackson.databind.type.MapType;
import com.fasterxml.jackson.dataformat.cbor.CBORGenerator;
import com.fasterxml.jackson.dataformat.cbor.CBORParser;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/**
 * Marks a stored collection that cannot grow, such as {@code List.of()}, with a CBOR tag, so that it decodes to the
 * same kind. If it decoded as mutable, adding to it would fail at one replica and succeed at a restored one.
 */
final class ImmutableCollectionsModule {
    /** The order is part of the format. */
    private enum Kind {
        UNMODIFIABLE("ImmutableCollections$", "Collections$Unmodifiable", "Collections$CopiesList"),
        EMPTY("Collections$EmptyList"),
        SINGLETON("Collections$SingletonList"),
        FIXED_SIZE("Arrays$ArrayList");

        private static final int FIRST_TAG = 0x7200;

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        private final List<String> classes;

        Kind(String... classes) {
            this.classes = List.of(classes);
        }

        @SuppressWarnings("EnumOrdinal")
        int tag() {
            return FIRST_TAG + ordinal();
        }

        Object restore(Object mutable) {
            if (mutable instanceof List<?> list) {
                return switch (this) {
                    case UNMODIFIABLE -> Collections.unmodifiableList(list);
                    case EMPTY -> Collections.emptyList();
                    case SINGLETON -> Collections.singletonList(list.get(0));
                    case FIXED_SIZE -> Arrays.asList(list.toArray());
                };
            }
            return mutable instanceof NavigableSet<?> set
                    ? Collections.unmodifiableNavigableSet(set)
                    : Collections.unmodifiableNavigableMap((NavigableMap<?, ?>) mutable);
        }
    }

    private static final List<Kind> KINDS = List.of(Kind.values());
    private static final ClassValue<Boolean> FIXED = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return kindOf(type) != null;
        }
    };

    private ImmutableCollectionsModule() {}

    static boolean includes(Class<?> type) {
        return FIXED.get(type);
    }

    /** The module acts only in calls that have this class as an attribute. */
    static SimpleModule module() {
        return new SimpleModule("fixed collections")
                .setSerializerModifier(new BeanSerializerModifier() {
                    @Override
                    public JsonSerializer<?> modifyCollectionSerializer(
                            SerializationConfig config,
                            CollectionType type,
                            BeanDescription bean,
                            JsonSerializer<?> plain) {
                        return tagging(plain, kindOf(type.getRawClass()));
                    }

                    @Override
                    public JsonSerializer<?> modifyMapSerializer(
                            SerializationConfig config, MapType type, BeanDescription bean, JsonSerializer<?> plain) {
                        return tagging(plain, kindOf(type.getRawClass()));
                    }
                })
                .setDeserializerModifier(new BeanDeserializerModifier() {
                    @Override
                    public JsonDeserializer<?> modifyCollectionDeserializer(
                            DeserializationConfig config,
                            CollectionType type,
                            BeanDescription bean,
                            JsonDeserializer<?> plain) {
                        return new Reader(plain);
                    }

                    @Override
                    public JsonDeserializer<?> modifyMapDeserializer(
                            DeserializationConfig config,
                            MapType type,
                            BeanDescription bean,
                            JsonDeserializer<?> plain) {
                        return new Reader(plain);
                    }
                });
    }

    private static @Nullable Kind kindOf(Class<?> type) {
        return KINDS.stream()
                .filter(kind ->
                        kind.classes.stream().anyMatch(name -> type.getName().startsWith("java.util." + name)))
                .findFirst()
                .orElse(null);
    }

    @SuppressWarnings("unchecked") // The wrapper gets the same values as the plain serializer.
    private static JsonSerializer<?> tagging(JsonSerializer<?> plain, @Nullable Kind kind) {
        return kind == null ? plain : new Writer((JsonSerializer<Object>) plain, kind);
    }

    private static final class Writer extends JsonSerializer<Object> implements ContextualSerializer {
        private final JsonSerializer<Object> plain;
        private final Kind kind;

        Writer(JsonSerializer<Object> plain, Kind kind) {
            this.plain = plain;
            this.kind = kind;
        }

        @Override
        public JsonSerializer<?> createContextual(SerializerProvider provider, BeanProperty property)
                throws JsonMappingException {
            return tagging(provider.handleSecondaryContextualization(plain, property), kind);
        }

        @Override
        public void serialize(Object value, JsonGenerator out, SerializerProvider provider) throws IOException {
            if (provider.getAttribute(ImmutableCollectionsModule.class) != null && out instanceof CBORGenerator cbor) {
                cbor.writeTag(kind.tag());
            }
            plain.serialize(value, out, provider);
        }
    }

    private static final class Reader extends DelegatingDeserializer {
        Reader(JsonDeserializer<?> plain) {
            super(plain);
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> plain) {
            return new Reader(plain);
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
            int index = in instanceof CBORParser cbor ? cbor.getCurrentTag() - Kind.FIRST_TAG : -1;
            Object mutable = super.deserialize(in, context);
            return index >= 0 && index < KINDS.size() && context.getAttribute(ImmutableCollectionsModule.class) != null
                    ? KINDS.get(index).restore(mutable)
                    : mutable;
        }
    }
}
