package dev.rookery;

/** Why a call has no result. */
public abstract class RookeryException extends RuntimeException {
    RookeryException(String message) {
        super(message);
    }

    /**
     * Whether the command may have taken effect, or still might. If not, the command never ran or was undone, and is
     * safe to send again.
     */
    public final boolean mayHaveRun() {
        return !(this instanceof NotRunException || this instanceof CommandFailedException);
    }
}
