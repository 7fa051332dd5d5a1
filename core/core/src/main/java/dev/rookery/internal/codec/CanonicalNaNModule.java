package dev.rookery.internal.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.StdScalarSerializer;
import java.io.IOException;
import java.util.OptionalDouble;

/**
 * Writes every NaN with the same bits. CBOR preserves the bits, and the bits of {@code 0.0 / 0} depend on the
 * processor.
 */
final class CanonicalNaNModule {
    private interface Writer<T> {
        void write(T value, JsonGenerator out) throws IOException;
    }

    private CanonicalNaNModule() {}

    static Module module() {
        SimpleModule module = new SimpleModule(CanonicalNaNModule.class.getSimpleName());
        add(module, Double.class, CanonicalNaNModule::writeDouble);
        add(module, double.class, CanonicalNaNModule::writeDouble);
        add(module, Float.class, CanonicalNaNModule::writeFloat);
        add(module, float.class, CanonicalNaNModule::writeFloat);
        add(module, double[].class, (values, out) -> {
            out.writeStartArray(values, values.length);
            for (double value : values) {
                writeDouble(value, out);
            }
            out.writeEndArray();
        });
        add(module, float[].class, (values, out) -> {
            out.writeStartArray(values, values.length);
            for (float value : values) {
                writeFloat(value, out);
            }
            out.writeEndArray();
        });
        add(module, OptionalDouble.class, (value, out) -> {
            if (value.isPresent()) {
                writeDouble(value.getAsDouble(), out);
            } else {
                out.writeNull();
            }
        });
        return module;
    }

    private static void writeDouble(double value, JsonGenerator out) throws IOException {
        out.writeNumber(Double.isNaN(value) ? Double.NaN : value);
    }

    private static void writeFloat(float value, JsonGenerator out) throws IOException {
        out.writeNumber(Float.isNaN(value) ? Float.NaN : value);
    }

    private static <T> void add(SimpleModule module, Class<T> type, Writer<T> writer) {
        module.addSerializer(type, new StdScalarSerializer<>(type) {
            @Override
            public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
                writer.write(value, out);
            }
        });
    }
}
