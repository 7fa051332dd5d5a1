package dev.rookery.internal.bytes;

import dev.rookery.internal.util.MessageText;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Bytes that do not follow their format. */
public final class MalformedException extends RuntimeException {
    public MalformedException(String message) {
        super(message);
    }

    /**
     * Runs an action that passes decoded keys to the service's oracle. If the oracle throws, the input counts as
     * malformed.
     */
    public static <T extends @Nullable Object> T ifUnplaceable(Supplier<T> placing) {
        try {
            return placing.get();
        } catch (RuntimeException e) {
            throw new MalformedException("the service's oracle cannot place a key in it: "
                    + MessageText.line(MessageText.truncate(e.toString(), 300)));
        }
    }

    public static MalformedException unexpected(Object frame) {
        return new MalformedException("an unexpected " + frame.getClass().getSimpleName());
    }
}
