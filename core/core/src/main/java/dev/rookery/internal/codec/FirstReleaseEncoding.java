package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * An object encoded so that it comes back as it did in the first release, with its {@link ImmutableTags}. The check of
 * that release's logs needs it. Such bytes are never stored.
 */
@SuppressWarnings("JdkObsolete") // Users' fields have these types.
public final class FirstReleaseEncoding {
    /** The containers that came back as they were. */
    private static final Set<Class<?>> MUTABLE = Set.of(
            ArrayList.class,
            LinkedList.class,
            ArrayDeque.class,
            TreeSet.class,
            LinkedHashSet.class,
            TreeMap.class,
            LinkedHashMap.class,
            EnumMap.class);

    /** The other types of container that a field could have. */
    private static final Set<Class<?>> ABSTRACT = Set.of(
            List.class,
            Deque.class,
            SortedSet.class,
            NavigableSet.class,
            EnumSet.class,
            SortedMap.class,
            NavigableMap.class);

    private static final ClassValue<Traits> TRAITS = new ClassValue<>() {
        @Override
        protected Traits computeValue(Class<?> type) {
            if (type.getClassLoader() == null
                    || Enum.class.isAssignableFrom(type)
                    || type.isAnnotationPresent(Encoded.class)) {
                return new Traits(false, false);
            }
            List<FieldSchema> fields = FieldSchema.of(type, FieldFilter.NONE);
            return new Traits(
                    !PRObject.class.isAssignableFrom(type)
                            && fields.stream()
                                    .anyMatch(field ->
                                            !Modifier.isFinal(field.field().getModifiers())),
                    Annotations.inherited(type).has(JsonInclude.class)
                            || fields.stream()
                                    .anyMatch(field -> field.annotations().has(JsonInclude.class)));
        }
    };

    /** Of a user's class. */
    private record Traits(boolean isMutable, boolean omitsValues) {}

    private final Set<Object> mutableValues = Collections.newSetFromMap(new IdentityHashMap<>());
    private ByteSlice bytes = ByteSlice.EMPTY;
    private boolean isExact = true;

    private FirstReleaseEncoding() {}

    /** Fails with a {@link CodecException} if the first release could not encode the object. */
    public static FirstReleaseEncoding of(PRObject object, @Nullable ReferenceResolver references) {
        FirstReleaseEncoding encoding = new FirstReleaseEncoding();
        CborWriter out = new CborWriter(new byte[32], references, false);
        out.firstRelease = encoding;
        encoding.bytes = TypeCodec.stored(object.getClass()).encodeNamed(object, out);
        return encoding;
    }

    public ByteSlice bytes() {
        return bytes;
    }

    /** False if a class has Jackson annotations that may have made the first release write less than these bytes hold. */
    public boolean isExact() {
        return isExact;
    }

    /** Called before each value is written. */
    void visit(ValueCodec codec, @Nullable Object value, CborWriter out) {
        if (value == null) {
            if (codec instanceof OptionalCodec) {
                throw ValueException.holds("null", "store an empty value");
            }
        } else if (codec instanceof CollectionCodec collection) {
            visitContainer(collection.declared, value, out);
        } else if (codec instanceof MapCodec map) {
            visitContainer(map.declared, value, out);
        } else if (!(codec instanceof ReferenceCodec) && !value.getClass().isArray()) {
            Traits traits = TRAITS.get(value.getClass());
            isExact &= !(codec instanceof MigratingCodec) && !traits.omitsValues();
            if (traits.isMutable()) {
                requireHeldOnce(value);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // The natural order is a singleton.
    private void visitContainer(Class<?> declared, Object container, CborWriter out) {
        if (!MUTABLE.contains(declared) && !ABSTRACT.contains(declared)) {
            // The class has gained this field since.
            return;
        }
        Comparator<?> order = container instanceof SortedMap<?, ?> map
                ? map.comparator()
                : container instanceof SortedSet<?> set ? set.comparator() : null;
        int tag = ImmutableTags.of(container.getClass());
        if (order != null && order != Comparator.naturalOrder()) {
            throw ValueException.holds("a collection with a comparator", "use the natural order");
        } else if (MUTABLE.contains(container.getClass()) || container instanceof EnumSet) {
            requireHeldOnce(container);
        } else if (tag == CborReader.NO_TAG) {
            throw ValueException.holds("a " + container.getClass().getName(), "copy it into a plain collection");
        } else {
            out.head(Cbor.TAG, tag);
        }
    }

    private void requireHeldOnce(Object value) {
        if (!mutableValues.add(value)) {
            throw ValueException.holds("a mutable value that the object holds twice", "copy it");
        }
    }
}
