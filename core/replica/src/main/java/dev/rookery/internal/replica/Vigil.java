package dev.rookery.internal.replica;

import dev.rookery.internal.wire.Upkeep;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A partition's watch for divergence: its two kinds of digest, each with its comparison. */
final class Vigil {
    private static final Logger LOG = LoggerFactory.getLogger(Vigil.class);

    private final long schema;
    private final Effects effects;
    private final Scrub scrub;
    private final List<Comparison> comparisons;
    private String problem = "";

    /** @param onProblem hears when there comes to be a {@link #problem} */
    Vigil(Site site, Cuts cuts, BooleanSupplier leads, Runnable onProblem) {
        this.schema = site.service().schema();
        this.effects = new Effects(site);
        this.scrub = new Scrub(site, cuts, leads, () -> !problem.isEmpty());
        Consumer<String> onDoubt = found -> {
            boolean first = problem.isEmpty();
            problem = found;
            if (first) {
                LOG.error("{}: {}", site.self().name(), found);
                onProblem.run();
            }
        };
        // Later commands may agree though the objects do not, so only the objects can lift a doubt.
        this.comparisons = List.of(
                new Comparison(site, effects, () -> {}, onDoubt),
                new Comparison(site, scrub, () -> problem = "", onDoubt));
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

    /** That it differs from peers and no majority says which is right; or empty. */
    String problem() {
        return problem;
    }

    void close() {
        comparisons.forEach(Comparison::close);
    }
}
