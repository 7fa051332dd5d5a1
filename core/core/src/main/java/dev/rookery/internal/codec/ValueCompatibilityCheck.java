package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.TypeDefinition.Kind;
import dev.rookery.internal.codec.TypeDefinition.Member;
import dev.rookery.internal.codec.TypeDefinition.Role;
import dev.rookery.internal.util.MessageText;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Says whether one release reads, without loss, a value that another has encoded. It follows the two releases' types
 * through the bytes, and runs the code of neither. An instance is for one value.
 */
public final class ValueCompatibilityCheck {
    /** Who is to read the value. */
    public enum Reader {
        /** A release that follows the writer's. */
        SUCCESSOR,
        /** A release that was active before the writer's, and follows it again. */
        PREDECESSOR,
        /**
         * A release that is active at another partition. Nobody can try its codecs, and it needs all of its fields. Renamed
         * fields and constants are given the former names that it knows.
         */
        PEER
    }

    private static final Map<String, Integer> INTEGER_BITS =
            Map.of("Byte", Byte.SIZE, "Short", Short.SIZE, "Integer", Integer.SIZE, "Long", Long.SIZE);

    private final TypeGraph writers;
    private final TypeGraph readers;
    private final Reader reader;

    private final ByteSlice value;

    /** The value up to {@link #copiedUpTo}, with former names. It is empty until a name is replaced. */
    private final Encoder renamed = new Encoder();

    private int copiedUpTo;

    public ValueCompatibilityCheck(TypeGraph writers, TypeGraph readers, Reader reader, ByteSlice value) {
        this.value = value;
        copiedUpTo = value.offset();
        this.writers = writers;
        this.readers = readers;
        this.reader = reader;
    }

    public CompatibilityResult fit(WireType written, WireType read) {
        CborReader in = new CborReader(value, null, UnknownFields.KEEP, false);
        try {
            follow(in, written, read);
        } catch (ValueException e) {
            return CompatibilityResult.not(e.reason());
        }
        return CompatibilityResult.as(
                renamed.size() == 0 ? value : renamed.raw(in.since(copiedUpTo)).done());
    }

    private void follow(CborReader in, WireType writtenAs, WireType readAs) {
        WireType written = writers.resolve(writtenAs);
        WireType read = readers.resolve(readAs);
        if (written.equals(WireType.UNKNOWN)) {
            in.skipItem();
        } else if (in.skip(Cbor.NULL)) {
            require(!read.isPrimitive(), "null");
        } else if (in.skip(Cbor.UNDEFINED)) {
            require(read.isOptional(), "a null Optional");
        } else if (written.isOptional() || read.isOptional()) {
            follow(in, contentOf(written), contentOf(read));
        } else if (in.skipTag(Cbor.PLAIN_FIELDS_TAG)) {
            follow(in, written, read);
        } else if (writers.is(written, Kind.VERSIONS) || readers.is(read, Kind.VERSIONS)) {
            int version = VersionedCodec.readVersion(in);
            WireType writtenForm = writers.versionsOf(written).get(version);
            WireType readForm = readers.versionsOf(read).get(version);
            require(writtenForm != null && readForm != null, "version " + version + " of its class");
            follow(in, requireNonNull(writtenForm), requireNonNull(readForm));
        } else {
            followForm(in, written, read);
        }
    }

    private void followForm(CborReader in, WireType written, WireType read) {
        TypeDefinition from = writers.definitionOf(written);
        TypeDefinition to = readers.definitionOf(read);
        String what = "a value of the type " + TypeGraph.withoutSuffixes(written.toString());
        if (from == null || to == null) {
            require(
                    from == null
                            && to == null
                            && written.arguments().size() == read.arguments().size(),
                    what);
            if (written.arguments().isEmpty()) {
                require(fitsScalar(in, written, read), what);
            } else {
                require(read.readsContainer(written), what);
                followContainer(in, written, read);
            }
        } else if (from.hasFields() && to.hasFields()) {
            followFields(in, TypeGraph.withoutSuffixes(written.name()), from, to);
        } else {
            require(from.kind() == to.kind() && from.style().equals(to.style()), what);
            switch (from.kind()) {
                case ENUM -> followConstant(in, from, to);
                case SEALED -> followCase(in, from, to);
                default -> {
                    require(reader != Reader.PEER || from.equals(to), what);
                    in.skipItem();
                }
            }
        }
    }

    private boolean fitsScalar(CborReader in, WireType written, WireType read) {
        Integer bits = INTEGER_BITS.get(read.boxed());
        if (bits != null && in.isIntegerNext() && WireType.of(written.boxed()).readsScalar(read)) {
            long value = in.integer();
            return value >> (bits - 1) == value >> (Long.SIZE - 1);
        }
        in.skipItem();
        return WireType.of(read.boxed()).readsScalar(written)
                || (written.isReference() && read.isReference() && reader != Reader.PEER);
    }

    private void followContainer(CborReader in, WireType written, WireType read) {
        in.tag();
        int count = in.open(written.arguments().size() == 2 ? Cbor.MAP : Cbor.ARRAY);
        for (int done = 0; in.hasMore(count, done); done++) {
            for (int i = 0; i < written.arguments().size(); i++) {
                follow(in, written.arguments().get(i), read.arguments().get(i));
            }
        }
        in.leave();
    }

    private void followFields(CborReader in, String owner, TypeDefinition from, TypeDefinition to) {
        if (reader == Reader.PEER) {
            for (String name : to.members().keySet()) {
                if (to.has(name, Role.CURRENT) && from.has(name, Role.DROPPED)) {
                    throw ValueException.holds("nothing any more").in(owner + "." + name);
                }
            }
        }
        int count = in.open(Cbor.MAP);
        for (int done = 0; in.hasMore(count, done); done++) {
            int start = in.position();
            String name = nameAtReader(in, start, in.text(), from, to);
            try {
                followField(in, name, from, to);
            } catch (ValueException e) {
                throw e.in(owner + "." + name);
            }
        }
        in.leave();
    }

    private void followField(CborReader in, String name, TypeDefinition from, TypeDefinition to) {
        Member written = from.members().get(name);
        boolean isRead = to.targetOf(name) != null;
        if (written == null) {
            // The entry names the case of a sealed type.
            in.skipItem();
        } else if (written.role() == Role.DROPPED) {
            require(
                    isRead ? reader == Reader.PREDECESSOR : to.has(name, Role.DROPPED),
                    "a value from before it was dropped");
            in.skipItem();
        } else if (isRead) {
            require(keepsTarget(name, from, to), "a value under its former name");
            follow(in, typeOf(from, name), typeOf(to, name));
        } else {
            // A reader that has the field's later name would keep the value unread, and take the field for unset.
            boolean isAdded = to.targetOf(written.target()) == null
                    && (written.role() == Role.KEPT
                            || (hasAllFields(from, to)
                                    && formerNames(name, from, to).isEmpty()));
            require(
                    to.has(name, Role.DROPPED)
                            ? reader != Reader.PEER
                            : isAdded && (to.kind() == Kind.OBJECT || isUnset(in, typeOf(from, name))),
                    "a value");
            in.skipItem();
        }
    }

    private void followConstant(CborReader in, TypeDefinition from, TypeDefinition to) {
        int start = in.position();
        String name = nameAtReader(in, start, ScalarCodec.text(in), from, to);
        // The writer does not know the text of a map's null key.
        require(
                !from.members().containsKey(name) || (to.targetOf(name) != null && keepsTarget(name, from, to)),
                MessageText.quote(name));
    }

    /** Whether the next value is what a record's missing field reads as. The zero of a box is not. */
    private static boolean isUnset(CborReader in, WireType type) {
        return type.isPrimitive() ? UnknownFields.isUnset(in) : in.peek() == Cbor.NULL;
    }

    private void followCase(CborReader in, TypeDefinition from, TypeDefinition to) {
        boolean isMap = from.style().equals(PolymorphicCodec.MAP_STYLE);
        boolean isEntry = !isMap && in.isNext(Cbor.MAP);
        int start = in.position();
        int count = in.open(isMap || isEntry ? Cbor.MAP : Cbor.ARRAY);
        if (isEntry) {
            in.skipItem();
        }
        String name = in.text();
        require(from.targetOf(name) != null && to.targetOf(name) != null, "a " + MessageText.quote(name));
        if (isEntry) {
            in.rewind(start);
            in.leave();
        }
        follow(in, typeOf(from, name), typeOf(to, name));
        if (!isEntry) {
            in.hasMore(count, count);
            in.leave();
        }
    }

    /** The name that has just been read, or else its one former name that the reader knows, which then replaces it. */
    private String nameAtReader(CborReader in, int start, String name, TypeDefinition from, TypeDefinition to) {
        if (reader != Reader.PEER || to.members().containsKey(name)) {
            return name;
        }
        List<String> former = formerNames(name, from, to);
        if (former.size() != 1) {
            return name;
        }
        renamed.raw(new ByteSlice(value.array(), copiedUpTo, start - copiedUpTo))
                .raw(ByteSlice.of(CborWriter.bytesOf(out -> out.text(former.get(0)))));
        copiedUpTo = in.position();
        return former.get(0);
    }

    private static List<String> formerNames(String name, TypeDefinition from, TypeDefinition to) {
        return from.members().keySet().stream()
                .filter(each ->
                        from.has(each, Role.FORMER) && name.equals(from.targetOf(each)) && to.has(each, Role.CURRENT))
                .toList();
    }

    /** Whether the reader finds all its fields, so that one which it does not know has only been added. */
    private boolean hasAllFields(TypeDefinition from, TypeDefinition to) {
        return from.extendsAll(to)
                || (reader == Reader.PEER
                        && to.members().keySet().stream()
                                .filter(name -> to.has(name, Role.CURRENT))
                                .allMatch(name -> from.has(name, Role.CURRENT) || from.has(name, Role.FORMER)));
    }

    /** Whether a former name does not stand for something new at the reader. */
    private static boolean keepsTarget(String name, TypeDefinition from, TypeDefinition to) {
        String successor = to.targetOf(Objects.requireNonNullElse(from.targetOf(name), name));
        return successor == null || successor.equals(to.targetOf(name));
    }

    private static WireType typeOf(TypeDefinition owner, String member) {
        return requireNonNull(requireNonNull(owner.members().get(member)).type());
    }

    private static WireType contentOf(WireType type) {
        return type.isOptional() ? type.arguments().get(0) : type;
    }

    private static void require(boolean fits, String held) {
        if (!fits) {
            throw ValueException.holds(held);
        }
    }
}
