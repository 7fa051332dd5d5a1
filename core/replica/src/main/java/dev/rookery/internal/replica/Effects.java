package dev.rookery.internal.replica;

import dev.rookery.internal.wire.Upkeep;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Digests of what the latest commands did: their results, their events and the objects that they left. A command's share
 * is made by its worker, so the cost follows the writes and not the size of the state.
 */
final class Effects implements Comparison.Subject {
    /** The commands that took their places at one position. */
    static final class Span {
        private long end;
        private long sum;
        private int unfinished;
    }

    private static final int MAX_SPANS = 32_768;

    private final Site site;
    /** By the first place. */
    private final NavigableMap<Long, Span> spans = new TreeMap<>();

    private @Nullable Span current;
    private long compared;

    Effects(Site site) {
        this.site = site;
    }

    void placing(Job job) {
        if (current == null) {
            current = new Span();
            spans.put(job.place, current);
            if (spans.size() > MAX_SPANS) {
                spans.pollFirstEntry();
            }
        }
        current.end = job.place + 1;
        current.unfinished++;
        job.span = current;
    }

    void positionRead() {
        current = null;
    }

    void retired(Job job) {
        if (job.span != null) {
            job.span.sum += job.effect;
            job.span.unfinished--;
        }
    }

    @Override
    public Upkeep.@Nullable AskDigest next() {
        long from = Objects.requireNonNullElse(spans.ceilingKey(compared), compared);
        compared = from;
        for (Span span : spans.tailMap(from).values()) {
            if (span.unfinished > 0) {
                break;
            }
            compared = span.end;
        }
        return compared == from ? null : new Upkeep.AskDigest(site.service().schema(), false, from, compared);
    }

    @Override
    public Upkeep.Digest answer(Upkeep.AskDigest question) {
        if (question.to() > site.sessions().places()) {
            return Upkeep.Digest.PENDING;
        }
        if (question.from() >= question.to() || !spans.containsKey(question.from())) {
            return Upkeep.Digest.NONE;
        }
        Collection<Span> range = spans.subMap(question.from(), question.to()).values();
        return range.stream().anyMatch(span -> span.unfinished > 0)
                ? Upkeep.Digest.PENDING
                : Upkeep.Digest.of(range.stream().mapToLong(span -> span.sum).sum());
    }

    @Override
    public String describe(Upkeep.AskDigest question) {
        return "what the commands " + (question.from() + 1) + " to " + question.to() + " did";
    }
}
