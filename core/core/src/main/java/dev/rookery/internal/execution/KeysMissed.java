package dev.rookery.internal.execution;

/** Unwinds a handler that needs more keys. It never becomes an outcome, so it saves the cost of a stack trace. */
final class KeysMissed extends RuntimeException {
    KeysMissed() {
        super("The command will run again with a wider footprint.", null, false, false);
    }
}
