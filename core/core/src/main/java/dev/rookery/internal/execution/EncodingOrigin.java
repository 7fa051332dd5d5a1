package dev.rookery.internal.execution;

/** Where an encoded object comes from. That decides about fields that this version of the service does not know. */
public enum EncodingOrigin {
    /** A backup, or the snapshot that a replica starts from. Every such field is refused, since it would be lost. */
    STORAGE,
    /** Another replica, while this one serves. It may have been upgraded first, so the fields that it has added are skipped. */
    PEER
}
