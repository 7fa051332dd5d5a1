package dev.rookery.internal.graph.file;

/** A graph's file cannot be used. The message is one sentence, with the file, the line and the cause. */
public final class BadGraphException extends Exception {
    BadGraphException(String sentence) {
        super(sentence);
    }
}
