package dev.rookery.internal.volery.wire;

/** A call ends with an error code. That is an ordinary answer, so it has no stack trace. */
public final class ErrorCodeException extends Exception {
    public final ErrorCode code;

    public ErrorCodeException(ErrorCode code) {
        super(code.name(), null, false, false);
        this.code = code;
    }
}
