package dev.rookery.internal.codec;

import com.fasterxml.jackson.databind.JavaType;
import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the values of one type as CBOR. Thread-safe. Encoding and decoding fail only with a {@link CodecException}.
 */
public final class TypeCodec {
    private static final ClassValue<TypeCodec> STORED = cached(Use.STATE);
    private static final ClassValue<TypeCodec> RESULTS = cached(Use.RESULT);

    private static final byte[] NO_BYTES = {};

    /** A thread keeps no larger buffer between encodings. */
    private static final int MAX_SCRATCH_BYTES = 64 << 10;

    /** Each thread's buffer. The slot is empty while the buffer is in use, since a user's codec may encode too. */
    private static final ThreadLocal<byte[][]> SCRATCH = ThreadLocal.withInitial(() -> new byte[][] {new byte[1024]});

    private final String name;
    private final String simpleName;
    private final byte[] label;
    private final Map<Class<?>, String> objectsWithin;

    private final ValueCodec codec;
    private final UnknownFields unknownFields;
    private final boolean limitsNumbers;
    private final boolean canChange;

    /** The result of every command that returns nothing. It only saves work, so threads may race. */
    private @Nullable ByteSlice encodedNull;

    TypeCodec(JavaType type, Use use, String where) {
        CodecBuilder builder = new CodecBuilder(use);
        codec = builder.root(type, where);
        objectsWithin = builder.objects();
        name = nameOf(type.getRawClass());
        simpleName = type.getRawClass().getSimpleName();
        label = new Encoder().text(name).done().toArray();

        limitsNumbers = use == Use.COMMAND;
        canChange = !(codec instanceof FieldsCodec fields && fields.isFlatRecord());
        unknownFields = switch (use) {
            case STATE -> UnknownFields.KEEP;
            case COMMAND -> UnknownFields.SKIP_ADDED_IF_UNSET;
            case RESULT -> UnknownFields.SKIP_ADDED;
        };
    }

    /** The codec of a class of objects or rows; an {@link IllegalArgumentException} says why it cannot be one. */
    public static TypeCodec stored(Class<?> type) {
        return STORED.get(type);
    }

    /** The codec of a class of events; an {@link IllegalArgumentException} says why it cannot be one. */
    public static TypeCodec event(Class<?> type) {
        return RESULTS.get(type);
    }

    /** The codec of a handler that returns nothing. */
    public static TypeCodec noResult() {
        return RESULTS.get(Void.class);
    }

    static String nameOf(Class<?> type) {
        WireName annotation = type.getAnnotation(WireName.class);
        return annotation == null ? type.getSimpleName() : annotation.value();
    }

    /** The type's wire name. */
    public String name() {
        return name;
    }

    /**
     * The {@link PRObject} classes that a value can contain, each with the name of a field that has that type. In
     * stored objects such fields are references.
     */
    public Map<Class<?>, String> objectsWithin() {
        return objectsWithin;
    }

    /** Whether the bytes start with this type's wire name, as {@link #encodeNamed} writes it. */
    public boolean isNamedIn(ByteSlice encoded) {
        int start = encoded.offset();
        return encoded.length() >= label.length
                && Arrays.equals(encoded.array(), start, start + label.length, label, 0, label.length);
    }

    /** A weak hash of the wire name that the bytes start with: of its length, and its first and last character. */
    public static int nameHashOf(ByteSlice encoded) {
        byte[] array = encoded.array();
        int start = encoded.offset();
        int length = encoded.length() == 0 ? 0 : array[start];
        return length > 0 && length < encoded.length() ? 7 * length + 3 * array[start + 1] + array[start + length] : 0;
    }

    WireType describe(TypeGraphBuilder graph) {
        return codec.describe(graph);
    }

    /** False only if no handler can change a value of this type. */
    public boolean canChange() {
        return canChange;
    }

    public ByteSlice encode(@Nullable Object value) {
        ByteSlice encoded = value == null ? encodedNull : null;
        if (encoded == null) {
            encoded = encode(NO_BYTES, value, null, false);
            if (value == null) {
                encodedNull = encoded;
            }
        }
        return encoded;
    }

    /** The wire name, then the value. */
    public ByteSlice encodeNamed(Object value) {
        return encode(label, value, null, false);
    }

    public ByteSlice encodeNamed(Object value, ReferenceResolver references) {
        return encode(label, value, references, false);
    }

    /**
     * As {@link #encodeNamed}, for an object that is to be stored. It also fails if the object would not come back. It
     * decodes only the parts whose decoding runs users' code.
     */
    public ByteSlice encodeChecked(Object object, @Nullable ReferenceResolver references) {
        return encode(label, object, references, true);
    }

    /**
     * Whether these are the bytes that {@link #encodeNamed} gives for the object. Bytes from an earlier release, or
     * from another version of the class, may decode to an object that has other bytes.
     */
    public boolean isEncodingOf(ByteSlice encoded, Object object, @Nullable ReferenceResolver references) {
        return encoded.equals(writeToScratch(label, object, references, false));
    }

    public @Nullable Object decode(ByteSlice bytes) {
        return decode(bytes, null);
    }

    public @Nullable Object decode(ByteSlice bytes, @Nullable ReferenceResolver references) {
        return decode(bytes, references, unknownFields);
    }

    /** As {@link #decode(ByteSlice)}, for a command that this replica may still refuse. See {@link HashCollisions}. */
    public @Nullable Object decodeUnlogged(ByteSlice bytes) {
        CborReader in = new CborReader(bytes, null, unknownFields, limitsNumbers);
        in.limitsCollisions = true;
        return decode(in);
    }

    /** As {@link #decodeUnlogged}, for what {@link JsonToCbor} has made. */
    @Nullable
    Object decodeConverted(ByteSlice bytes) {
        CborReader in = new CborReader(bytes, null, unknownFields, limitsNumbers);
        in.limitsCollisions = true;
        in.isFromJson = true;
        return decode(in);
    }

    /** Whether the bytes are one value in CBOR, and not null. No version of any command can decode any other bytes. */
    public static boolean isWellFormed(ByteSlice bytes) {
        CborReader in = new CborReader(bytes, null, UnknownFields.KEEP, true);
        try {
            boolean isNull = in.peek() == Cbor.NULL || in.peek() == Cbor.UNDEFINED;
            in.skipItem();
            in.expectEnd();
            return !isNull;
        } catch (ValueException e) {
            return false;
        }
    }

    /** For a {@link #stored} class, whose values are never null. See {@link UnknownFields#KEEP}. */
    public Object decodeObject(ByteSlice bytes, @Nullable ReferenceResolver references) {
        return decodeObject(bytes, references, unknownFields);
    }

    public Object decodeObject(ByteSlice bytes, @Nullable ReferenceResolver references, UnknownFields policy) {
        Object object = decode(bytes, references, policy);
        if (object != null) {
            return object;
        }
        throw new CodecException(name + " cannot be decoded: it is null", null);
    }

    private @Nullable Object decode(ByteSlice bytes, @Nullable ReferenceResolver references, UnknownFields policy) {
        return decode(new CborReader(bytes, references, policy, limitsNumbers));
    }

    private @Nullable Object decode(CborReader in) {
        try {
            Object value = codec.read(in);
            in.expectEnd();
            return value;
        } catch (RuntimeException e) {
            throw failure("decoded", e);
        }
    }

    /** As {@link #encodeNamed(Object)}, with the caller's writer. */
    ByteSlice encodeNamed(Object value, CborWriter out) {
        try {
            out.raw(label);
            codec.write(value, out);
            return out.written().copy();
        } catch (RuntimeException e) {
            throw failure("encoded", e);
        }
    }

    private ByteSlice encode(
            byte[] prefix, @Nullable Object value, @Nullable ReferenceResolver references, boolean verifies) {
        ByteSlice written = writeToScratch(prefix, value, references, verifies);
        int capacity = written.array().length;
        // Callers account for a slice by its length, so it must not pin a much larger array.
        boolean isOwnArray = capacity > MAX_SCRATCH_BYTES && capacity - written.length() <= CborWriter.SPARE_BYTES;
        return isOwnArray ? written : ByteSlice.of(written.toArray());
    }

    /** Unless its array is too large to be kept, the result is valid only until this thread's next encoding. */
    private ByteSlice writeToScratch(
            byte[] prefix, @Nullable Object value, @Nullable ReferenceResolver references, boolean verifies) {
        byte[][] slot = SCRATCH.get();
        byte[] scratch = slot[0];
        slot[0] = NO_BYTES;
        try {
            CborWriter out = new CborWriter(scratch, references, verifies);
            out.raw(prefix);
            codec.write(value, out);
            ByteSlice written = out.written();
            scratch = written.array().length <= MAX_SCRATCH_BYTES ? written.array() : scratch;
            return written;
        } catch (RuntimeException e) {
            throw failure("encoded", e);
        } finally {
            slot[0] = scratch;
        }
    }

    private CodecException failure(String act, RuntimeException e) {
        ValueException fault = e instanceof ValueException own ? own : ValueException.thrownBy("a value in it", e);
        return new CodecException(
                name + " cannot be " + act + ": " + fault.in(simpleName).reason(), fault);
    }

    private static ClassValue<TypeCodec> cached(Use use) {
        return new ClassValue<>() {
            @Override
            protected TypeCodec computeValue(Class<?> type) {
                return new TypeCodec(CodecBuilder.resolve(type), use, type.getSimpleName());
            }
        };
    }
}
