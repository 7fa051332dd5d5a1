package dev.rookery.internal.volery.wire;

/** Ends a call with an error code. This is a normal outcome, so the exception has no stack trace. */
public final class ErrorCodeException extends Exception {
    public final ErrorCode code;

    public ErrorCodeException(ErrorCode code) {
        super(code.name(), null, false, false);
        this.code = code;
    }
}
