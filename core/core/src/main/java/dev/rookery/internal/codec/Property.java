package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the map that an {@link FieldsCodec} writes. The commonest primitive fields are copied without boxing.
 */
final class Property {
    static final int NO_PARAMETER = -1;

    private enum Access {
        INT,
        LONG,
        BOOLEAN,
        DOUBLE,
        BOXED
    }

    private final String name;
    private final byte[] label;
    private final String where;
    private final @Nullable Field field;
    private final @Nullable Method accessor;
    private final int parameter;
    private final ValueCodec codec;
    private final Access access;

    /**
     * @param where the field's name in messages
     * @param field null for a creator's parameter that stands for no field
     * @param accessor gives the value to write, in place of the field
     * @param parameter the creator's parameter that takes the value, or {@link #NO_PARAMETER} if the field is set
     */
    Property(
            String name,
            String where,
            @Nullable Field field,
            @Nullable Method accessor,
            int parameter,
            ValueCodec codec) {
        this.name = name;
        this.label = CborWriter.bytesOf(out -> out.text(name));
        this.where = where;
        this.field = field;
        this.accessor = accessor != null && accessor.trySetAccessible() ? accessor : null;
        this.parameter = parameter;
        this.codec = codec;
        Map<Class<?>, Access> unboxed = Map.of(
                int.class,
                Access.INT,
                long.class,
                Access.LONG,
                boolean.class,
                Access.BOOLEAN,
                double.class,
                Access.DOUBLE);
        this.access =
                field == null || accessor != null ? Access.BOXED : unboxed.getOrDefault(field.getType(), Access.BOXED);
    }

    String name() {
        return name;
    }

    int parameter() {
        return parameter;
    }

    ValueCodec codec() {
        return codec;
    }

    /** This property, for bytes in an earlier form. */
    Property readWith(ValueCodec earlier) {
        return new Property(name, where, field, null, parameter, earlier);
    }

    /** Consumes this property's name, if it is next. */
    boolean skipName(CborReader in) {
        return in.skip(label);
    }

    /** Writes the name and the value. */
    void write(Object owner, CborWriter out) throws IllegalAccessException {
        Field source = requireNonNull(field);
        out.raw(label);
        try {
            switch (access) {
                case INT -> out.integer(source.getInt(owner));
                case LONG -> out.integer(source.getLong(owner));
                case BOOLEAN -> out.flag(source.getBoolean(owner));
                case DOUBLE -> out.float64(source.getDouble(owner));
                case BOXED -> codec.write(accessor == null ? source.get(owner) : call(accessor, owner), out);
            }
        } catch (ValueException e) {
            throw e.in(where);
        }
    }

    @Nullable
    Object read(CborReader in) {
        try {
            return codec.read(in);
        } catch (ValueException e) {
            throw e.in(where);
        }
    }

    void readInto(Object owner, CborReader in) throws IllegalAccessException {
        Field target = requireNonNull(field);
        try {
            if (access == Access.INT && in.isIntegerNext()) {
                target.setInt(owner, in.int32());
            } else if (access == Access.LONG && in.isIntegerNext()) {
                target.setLong(owner, in.integer());
            } else if (access == Access.DOUBLE && in.peek() == Cbor.DOUBLE) {
                target.setDouble(owner, in.float64());
            } else {
                target.set(owner, codec.read(in));
            }
        } catch (ValueException e) {
            throw e.in(where);
        }
    }

    @Nullable
    Object get(Object owner) throws IllegalAccessException {
        return requireNonNull(field).get(owner);
    }

    void set(Object owner, @Nullable Object value) throws IllegalAccessException {
        requireNonNull(field).set(owner, value);
    }

    private @Nullable Object call(Method method, Object owner) throws IllegalAccessException {
        try {
            return method.invoke(owner);
        } catch (InvocationTargetException e) {
            throw ValueException.thrownBy("the accessor of " + where, e);
        }
    }
}
