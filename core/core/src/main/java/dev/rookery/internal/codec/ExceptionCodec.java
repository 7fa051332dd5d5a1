package dev.rookery.internal.codec;

import dev.rookery.internal.bytes.ByteSlice;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Encodes the fields of an exception that a command declares, as a map from their names to their values. Thread-safe. */
public final class ExceptionCodec {
    private record Member(Field field, TypeCodec codec) {}

    private final Class<? extends Exception> type;
    private final SortedMap<String, Member> members = new TreeMap<>();
    private final Constructor<?> ofMessage;

    /** An {@link IllegalArgumentException} says why the class cannot be declared. */
    ExceptionCodec(Class<? extends Exception> type) {
        if (Modifier.isAbstract(type.getModifiers())) {
            throw new IllegalArgumentException(
                    type.getName() + " is abstract; make it sealed, or name its subclasses in @FailsWith.");
        }
        this.type = type;
        this.ofMessage = constructorOfMessage(type);
        for (Field field : FieldSchema.instanceFields(type)) {
            if (Modifier.isTransient(field.getModifiers())
                    || field.getDeclaringClass().getName().matches("javax?\\..*")) {
                continue;
            }
            String where = type.getSimpleName() + "." + field.getName();
            TypeCodec codec = new TypeCodec(CodecBuilder.resolve(field.getGenericType()), Use.RESULT, where);
            if (!field.trySetAccessible()) {
                throw new IllegalArgumentException(where + " cannot be read; open its package, or make it transient.");
            } else if (members.put(field.getName(), new Member(field, codec)) != null) {
                throw new IllegalArgumentException(where + " hides a field of a superclass; rename one.");
            }
        }
    }

    /** The class's wire name. */
    public String name() {
        return TypeCodec.nameOf(type);
    }

    Class<? extends Exception> type() {
        return type;
    }

    Collection<TypeCodec> fieldCodecs() {
        return members.values().stream().map(Member::codec).toList();
    }

    /** Fails only with a {@link CodecException}. */
    public ByteSlice encode(Throwable exception) {
        CborWriter out = new CborWriter(new byte[64], null, false);
        out.head(Cbor.MAP, members.size());
        for (Map.Entry<String, Member> member : members.entrySet()) {
            out.text(member.getKey());
            try {
                out.raw(member.getValue()
                        .codec()
                        .encode(member.getValue().field().get(exception))
                        .toArray());
            } catch (IllegalAccessException e) {
                throw new LinkageError("The fields of " + type.getName() + " cannot be read.", e);
            }
        }
        return out.written();
    }

    /** Skips the fields that the class lacks, and leaves unset those that the bytes lack. */
    Exception decode(String message, ByteSlice fields) {
        CborReader in = new CborReader(fields, null, UnknownFields.SKIP_ADDED, false);
        try {
            Exception exception = type.cast(ofMessage.newInstance(message.isEmpty() ? null : message));
            for (int left = in.open(Cbor.MAP); left > 0; left--) {
                Member member = members.get(in.text());
                int start = in.position();
                in.skipItem();
                if (member != null) {
                    member.field().set(exception, member.codec().decode(in.since(start)));
                }
            }
            return exception;
        } catch (ReflectiveOperationException | ValueException e) {
            throw new CodecException(name() + " cannot be decoded: " + e.getMessage(), e);
        }
    }

    public WireType describe(TypeGraphBuilder graph) {
        return graph.define(this, type, () -> {
            Map<String, TypeDefinition.Member> fields = new HashMap<>();
            members.forEach(
                    (name, member) -> fields.put(name, TypeDefinition.Member.current(graph.add(member.codec()))));
            return TypeDefinition.of(TypeDefinition.Kind.CLASS, fields);
        });
    }

    /**
     * A constructor of the class that runs only {@link Exception#Exception(String)}, since an exception's own constructors
     * take anything. The module {@code jdk.unsupported} exports the factory; naming it would make the compiler warn.
     */
    private static Constructor<?> constructorOfMessage(Class<?> type) {
        try {
            Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
            return (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                    .invoke(
                            factory.getMethod("getReflectionFactory").invoke(null),
                            type,
                            Exception.class.getConstructor(String.class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    type.getName() + " cannot be made for a caller; add the module jdk.unsupported to the JVM.", e);
        }
    }
}
