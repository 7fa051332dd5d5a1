package dev.rookery.internal.execution;

/**
 * Where an encoded object comes from. The origin decides how to treat fields that this version of the service does not
 * know.
 */
public enum EncodingOrigin {
    /** A backup, or the snapshot that a replica starts from. Every unknown field is refused, since it would be lost. */
    STORAGE,
    /**
     * Another replica, while this one serves. The other replica may have been upgraded first, so the fields that its
     * version has added are skipped.
     */
    PEER
}
