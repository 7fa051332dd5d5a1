package dev.rookery.internal.codec;

/** A value cannot be encoded, or bytes cannot be decoded as the type asked for. */
public final class CodecException extends RuntimeException {
    CodecException(String message, Exception cause) {
        super(message, cause);
    }
}
