package dev.rookery.internal.replica;

import dev.rookery.internal.wire.Upkeep;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A partition's watch for divergence: its two kinds of digest, each with its comparison. */
final class Vigil {
    private final long schema;
    private final Effects effects;
    private final Scrub scrub;
    private final List<Comparison> comparisons;

    /** @param onProblem hears when there comes to be a {@link #problem} */
    Vigil(Site site, Cuts cuts, BooleanSupplier leads, Runnable onProblem) {
        this.schema = site.service().schema();
        this.effects = new Effects(site);
        this.scrub = new Scrub(site, cuts, leads);
        this.comparisons = List.of(new Comparison(site, effects, onProblem), new Comparison(site, scrub, onProblem));
    }

    void placing(Job job) {
        effects.placing(job);
    }

    void retired(Job job) {
        effects.retired(job);
    }

    void positionRead() {
        effects.positionRead();
        scrub.positionRead();
    }

    /** Two versions of a service encode the same state differently, so they are not compared. */
    Upkeep.Digest answer(Upkeep.AskDigest question) {
        return question.schema() != schema
                ? Upkeep.Digest.NONE
                : (question.ofState() ? scrub : effects).answer(question);
    }

    /** Empty if there is none. */
    String problem() {
        return comparisons.stream()
                .map(Comparison::problem)
                .filter(problem -> !problem.isEmpty())
                .findFirst()
                .orElse("");
    }

    void close() {
        comparisons.forEach(Comparison::close);
    }
}
