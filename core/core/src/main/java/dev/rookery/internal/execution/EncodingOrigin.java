package dev.rookery.internal.execution;

import dev.rookery.internal.codec.UnknownFields;

/** Where an encoded object comes from. That decides how to treat fields that this version of the service lacks. */
public enum EncodingOrigin {
    /** A snapshot or a backup without a schema. Every unknown field is refused, since it may have been renamed. */
    STORAGE(UnknownFields.REFUSE),

    /** A client that restores a backup. It has checked the backup's schema, but perhaps against other code. */
    CLIENT(UnknownFields.SKIP_ADDED_IF_UNSET),

    /** A replica, whose schema has been checked. */
    PEER(UnknownFields.KEEP),

    /** The store of an earlier release, which this one only tries to read. */
    TRIAL(UnknownFields.TRY);

    final UnknownFields unknownFields;

    EncodingOrigin(UnknownFields unknownFields) {
        this.unknownFields = unknownFields;
    }
}
