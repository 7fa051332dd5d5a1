package dev.rookery.internal.watchdog;

/**
 * Turns what is found round after round into a problem worth a line in the log. Trouble that ends within a few rounds is
 * none, and the text does not follow a cause that goes back and forth. For one thread.
 */
final class LastingProblem {
    /** The text changes once it has not been found for this many rounds. */
    private static final int STALE_ROUNDS = 3;

    private final int graceRounds;
    private int troubledRounds;
    private int staleRounds;
    private String shown = "";

    LastingProblem(int graceRounds) {
        this.graceRounds = graceRounds;
    }

    /** Takes this round's finding, and returns the problem. Either is empty if there is none. */
    String next(String finding) {
        troubledRounds = finding.isEmpty() ? 0 : Math.min(troubledRounds, graceRounds) + 1;
        staleRounds = finding.equals(shown) ? 0 : staleRounds + 1;
        if (troubledRounds <= graceRounds) {
            shown = "";
        } else if (shown.isEmpty() || staleRounds >= STALE_ROUNDS) {
            shown = finding;
            staleRounds = 0;
        }
        return shown;
    }
}
