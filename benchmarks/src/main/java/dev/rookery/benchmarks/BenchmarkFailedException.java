package dev.rookery.benchmarks;

/** A subject misbehaved, so its figures mean nothing. The message is one sentence for the user. */
public final class BenchmarkFailedException extends RuntimeException {

    public BenchmarkFailedException(String message) {
        super(message);
    }

    public BenchmarkFailedException(String message, Throwable cause) {
        super(message, cause);
    }
}
