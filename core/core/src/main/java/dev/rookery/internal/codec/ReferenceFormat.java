package dev.rookery.internal.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.ResolvableSerializer;
import dev.rookery.PRObject;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * If a call supplies a {@link ReferenceResolver}, a {@link PRObject} within another is encoded as an array of its key,
 * name and class.
 */
final class ReferenceFormat {
    private ReferenceFormat() {}

    static SimpleModule module() {
        return new SimpleModule("references")
                .setSerializerModifier(new BeanSerializerModifier() {
                    @Override
                    public JsonSerializer<?> modifySerializer(
                            SerializationConfig config, BeanDescription bean, JsonSerializer<?> delegate) {
                        return around(delegate, bean.getBeanClass());
                    }
                })
                .setDeserializerModifier(new BeanDeserializerModifier() {
                    @Override
                    public JsonDeserializer<?> modifyDeserializer(
                            DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> delegate) {
                        return around(delegate, bean.getBeanClass());
                    }
                });
    }

    @SuppressWarnings("unchecked") // The serializer was made for this type.
    static JsonSerializer<?> around(JsonSerializer<?> delegate, Class<?> type) {
        return PRObject.class.isAssignableFrom(type) ? new Writer((JsonSerializer<PRObject>) delegate) : delegate;
    }

    static JsonDeserializer<?> around(JsonDeserializer<?> delegate, Class<?> type) {
        return PRObject.class.isAssignableFrom(type) ? new Reader(delegate) : delegate;
    }

    private static final class Writer extends JsonSerializer<PRObject> implements ResolvableSerializer {
        private final JsonSerializer<PRObject> delegate;

        Writer(JsonSerializer<PRObject> delegate) {
            this.delegate = delegate;
        }

        @Override
        public void resolve(SerializerProvider provider) throws JsonMappingException {
            if (delegate instanceof ResolvableSerializer resolvable) {
                resolvable.resolve(provider);
            }
        }

        @Override
        public void serialize(PRObject object, JsonGenerator out, SerializerProvider provider) throws IOException {
            if (!writeReference(object, out, provider)) {
                delegate.serialize(object, out, provider);
            }
        }

        @Override
        public void serializeWithType(
                PRObject object, JsonGenerator out, SerializerProvider provider, TypeSerializer types)
                throws IOException {
            if (!writeReference(object, out, provider)) {
                delegate.serializeWithType(object, out, provider, types);
            }
        }

        private static boolean writeReference(PRObject object, JsonGenerator out, SerializerProvider provider)
                throws IOException {
            if (out.getOutputContext().inRoot()
                    || !(provider.getAttribute(ReferenceResolver.class) instanceof ReferenceResolver references)) {
                return false;
            }
            ReferenceResolver.Target target = references.targetOf(object);
            provider.defaultSerializeValue(new String[] {target.key(), target.name(), target.type()}, out);
            return true;
        }
    }

    private static final class Reader extends DelegatingDeserializer {
        Reader(JsonDeserializer<?> delegate) {
            super(delegate);
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> delegate) {
            return new Reader(delegate);
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
            PRObject object = readReference(in, context);
            return object == null ? super.deserialize(in, context) : object;
        }

        @Override
        public Object deserializeWithType(JsonParser in, DeserializationContext context, TypeDeserializer types)
                throws IOException {
            PRObject object = readReference(in, context);
            return object == null ? super.deserializeWithType(in, context, types) : object;
        }

        private static @Nullable PRObject readReference(JsonParser in, DeserializationContext context)
                throws IOException {
            if (!in.isExpectedStartArrayToken()
                    || !(context.getAttribute(ReferenceResolver.class) instanceof ReferenceResolver references)) {
                return null;
            }
            String[] parts = context.readValue(in, String[].class);
            return references.objectAt(new ReferenceResolver.Target(parts[0], parts[1], parts[2]));
        }
    }
}
