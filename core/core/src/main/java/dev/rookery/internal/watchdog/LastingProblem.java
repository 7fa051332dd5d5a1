package dev.rookery.internal.watchdog;

/**
 * Debounces a periodic check. A finding that ends within a few rounds is not reported, and the text stays the same
 * while the cause alternates. For one thread.
 */
final class LastingProblem {
    /** The text changes once it has not been found for this many rounds. */
    private static final int STALE_ROUNDS = 3;

    private final int graceRounds;
    private int roundsWithProblem;
    private int staleRounds;
    private String shown = "";

    LastingProblem(int graceRounds) {
        this.graceRounds = graceRounds;
    }

    /** Takes this round's finding, and returns the problem. Either is empty if there is none. */
    String next(String finding) {
        roundsWithProblem = finding.isEmpty() ? 0 : Math.min(roundsWithProblem, graceRounds) + 1;
        staleRounds = finding.equals(shown) ? 0 : staleRounds + 1;
        if (roundsWithProblem <= graceRounds) {
            shown = "";
        } else if (shown.isEmpty() || staleRounds >= STALE_ROUNDS) {
            shown = finding;
            staleRounds = 0;
        }
        return shown;
    }
}
