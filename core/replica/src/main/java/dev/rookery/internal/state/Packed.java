package dev.rookery.internal.state;

import dev.rookery.PRObject;
import dev.rookery.internal.wire.Bytes;

/** What stores and views hold for an object of a linked class: its encoding. Handlers get copies from a {@link Workspace}. */
final class Packed extends PRObject {
    final Declarations.StoredType type;
    /** As {@link Service#encode} gives it. */
    final Bytes bytes;

    Packed(Declarations.StoredType type, Bytes bytes) {
        this.type = type;
        this.bytes = bytes;
    }
}
