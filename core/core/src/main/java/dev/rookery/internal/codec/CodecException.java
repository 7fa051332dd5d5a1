package dev.rookery.internal.codec;

import org.jspecify.annotations.Nullable;

/** A value cannot be encoded, or bytes cannot be decoded as the type asked for. */
public final class CodecException extends RuntimeException {
    public CodecException(String message, @Nullable Exception cause) {
        super(message, cause);
    }
}
