package dev.rookery;

import java.time.Duration;

/**
 * How partitions agree on the order of multi-partition commands. With either algorithm only a command's destinations
 * take part, and a single-partition command never waits for the agreement.
 *
 * @param roundsAhead how far ahead of its current round a partition votes; 0 for timestamps
 */
public record Ordering(Duration roundLength, int roundsAhead) {
    public Ordering {
        if (roundsAhead < 0 || roundsAhead > 1000) {
            throw new IllegalArgumentException(
                    "Commands can be placed 0 to 1000 rounds ahead, not " + roundsAhead + ".");
        }
        if (roundLength.compareTo(Duration.ofMillis(1)) < 0 || roundLength.compareTo(Duration.ofSeconds(1)) > 0) {
            throw new IllegalArgumentException("A round lasts between a millisecond and a second.");
        }
    }

    /** Skeen's algorithm: a command is ordered as soon as all votes are in. */
    public static Ordering timestamps() {
        return new Ordering(Duration.ofMillis(1), 0);
    }

    /** Genepi's Scraper: a command is ordered when the round that was voted for it is reached. */
    public static Ordering rounds(Duration length, int ahead) {
        if (ahead < 1) {
            throw new IllegalArgumentException("Rounds need at least one round ahead, not " + ahead + ".");
        }
        return new Ordering(length, ahead);
    }

    @Override
    public String toString() {
        return roundsAhead == 0 ? "timestamps" : roundsAhead + " rounds of " + roundLength.toMillis() + " ms";
    }
}
