package dev.rookery.internal.volery.wire;

import java.util.Arrays;

/** The protocol's error codes. */
public enum ErrorCode {
    OK(0),
    RUNTIME_INCONSISTENCY(-2),
    MARSHALLING_ERROR(-5),
    UNIMPLEMENTED(-6),
    BAD_ARGUMENTS(-8),
    NO_NODE(-101),
    NO_AUTH(-102),
    BAD_VERSION(-103),
    NO_CHILDREN_FOR_EPHEMERALS(-108),
    NODE_EXISTS(-110),
    NOT_EMPTY(-111),
    INVALID_ACL(-114),
    AUTH_FAILED(-115),
    NO_WATCHER(-121),
    QUOTA_EXCEEDED(-125);

    public final int number;

    ErrorCode(int number) {
        this.number = number;
    }

    public static ErrorCode of(int number) {
        return number == OK.number
                ? OK
                : Arrays.stream(values())
                        .filter(code -> code.number == number)
                        .findFirst()
                        .orElseThrow();
    }

    /** Refuses the call with this code, unless the condition holds. */
    public void unless(boolean condition) throws ErrorCodeException {
        if (!condition) {
            throw new ErrorCodeException(this);
        }
    }
}
