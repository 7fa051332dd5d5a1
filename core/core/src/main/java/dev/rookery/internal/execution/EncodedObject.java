package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;

/** What stores and views hold for an object of a linked class: its encoding. Handlers get copies from a {@link IdentityMap}. */
final class EncodedObject extends PRObject {
    final TypeRegistry.StoredType type;
    /** As {@link CommandExecutor#encode} gives it. */
    final ByteSlice bytes;

    EncodedObject(TypeRegistry.StoredType type, ByteSlice bytes) {
        this.type = type;
        this.bytes = bytes;
    }
}
