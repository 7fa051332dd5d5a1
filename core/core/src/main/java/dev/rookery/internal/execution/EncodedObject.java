package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;

/**
 * What stores and views hold for an object of a linked class: its encoding. Handlers get copies from an
 * {@link IdentityMap}.
 */
final class EncodedObject extends PRObject {
    final TypeRegistry.StoredType type;
    /** In the format of {@link CommandExecutor#encode}. */
    final ByteSlice bytes;

    EncodedObject(TypeRegistry.StoredType type, ByteSlice bytes) {
        this.type = type;
        this.bytes = bytes;
    }
}
