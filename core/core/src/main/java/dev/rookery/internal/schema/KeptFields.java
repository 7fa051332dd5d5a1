package dev.rookery.internal.schema;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.codec.TypeDefinition;
import dev.rookery.internal.codec.TypeDefinition.Kind;
import dev.rookery.internal.codec.TypeDefinition.Member;
import dev.rookery.internal.codec.TypeDefinition.Role;
import dev.rookery.internal.codec.TypeGraph;
import dev.rookery.internal.codec.TypeGraphBuilder;
import dev.rookery.internal.codec.WireType;

/**
 * Tells a cluster which fields of a backup's objects its service keeps unread, as pairs of a class's and a field's name.
 * A client sends them, so they have no types; a release that brings such a field back is tried on the objects.
 */
public final class KeptFields {
    private static final int MAX_MEMBERS = 1024;
    private static final int MAX_NAME_CHARS = 200;

    private KeptFields() {}

    public static ByteSlice of(ServiceSchema schema) {
        Encoder out = new Encoder();
        for (Declaration declaration : schema.declarations()) {
            TypeDefinition form = schema.types().definitionOf(schema.types().currentForm(declaration.type()));
            if (form != null && form.kind() == Kind.OBJECT) {
                form.members().keySet().stream()
                        .filter(name -> form.has(name, Role.KEPT))
                        .forEach(name -> out.text(declaration.name()).text(name));
            }
        }
        return out.done();
    }

    /** The schema with the fields that follow the token in the payload. A malformed payload changes nothing. */
    public static ServiceSchema addTo(ServiceSchema schema, ByteSlice payload) {
        TypeGraph types = schema.types();
        TypeGraphBuilder builder = new TypeGraphBuilder();
        try {
            Decoder in = new Decoder(payload);
            in.number();
            for (int count = 0; in.hasMore() && count < MAX_MEMBERS; count++) {
                Declaration stored = schema.find(Declaration.Group.OBJECTS, in.text());
                String field = in.text();
                WireType type = stored == null ? WireType.UNKNOWN : types.currentForm(stored.type());
                TypeDefinition form = types.definitionOf(type);
                if (form != null
                        && form.kind() == Kind.OBJECT
                        && form.members().size() < MAX_MEMBERS
                        && !form.members().containsKey(field)
                        && field.length() <= MAX_NAME_CHARS) {
                    builder.addMember(builder.add(types, type), field, new Member(Role.KEPT, WireType.UNKNOWN, ""));
                }
            }
        } catch (MalformedException brokenClient) {
            return schema;
        }
        return schema.rebuilt(builder);
    }
}
