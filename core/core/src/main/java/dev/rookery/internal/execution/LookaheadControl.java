package dev.rookery.internal.execution;

/**
 * Ends a lookahead: the rest of a run that lacks another partition's object, and goes on with guesses to find out what
 * else it will read. Such a run is always undone. The methods throw only in a lookahead.
 */
public interface LookaheadControl {
    /** Says that the command's handler must see no guess. */
    void forbidGuesses();

    /** Counts one call from the handler into the library, since a loop over guessed objects may never end. */
    void countCall();

    /** Says that the handler has returned, so that nothing is encoded only to be undone. */
    void handlerReturned();
}
