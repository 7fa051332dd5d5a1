package dev.rookery.internal.divergence;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.session.SessionTable;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The digests of the latest commands, summed by log position, for a {@link MajorityComparison}. */
final class PeerExecutionDigest implements DigestComparator.DigestSource {

    private static final int MAX_SPANS = 32_768;

    /** The commands that got their sequence numbers at one position of the log. */
    private static final class Span {
        /** One more than the last sequence number. */
        long end;

        long sum;
        int unfinished;
    }

    private final SessionTable sessions;
    /** The spans, by their first sequence number. */
    private final NavigableMap<Long, Span> spans = new TreeMap<>();

    private @Nullable Span current;
    private long compared;

    PeerExecutionDigest(SessionTable sessions) {
        this.sessions = sessions;
    }

    void sequencing(CommandTask task) {
        if (current == null) {
            current = new Span();
            spans.put(task.sequenceNumber(), current);
            if (spans.size() > MAX_SPANS) {
                spans.pollFirstEntry();
            }
        }
        current.end = task.sequenceNumber() + 1;
        current.unfinished++;
    }

    void ran(CommandTask task) {
        Map.Entry<Long, Span> span = spans.floorEntry(task.sequenceNumber());
        if (span != null) {
            span.getValue().sum += task.effect();
            span.getValue().unfinished--;
        }
    }

    void positionRead() {
        current = null;
    }

    @Override
    public AdminFrame.@Nullable AskDigest next() {
        long from = Objects.requireNonNullElse(spans.ceilingKey(compared), compared);
        compared = from;
        for (Span span : spans.tailMap(from).values()) {
            if (span.unfinished > 0) {
                break;
            }
            compared = span.end;
        }
        return compared == from ? null : new AdminFrame.AskDigest(false, from, compared);
    }

    @Override
    public AdminFrame.Digest answer(AdminFrame.AskDigest question) {
        if (question.to() > sessions.nextSequenceNumber()) {
            return AdminFrame.Digest.PENDING;
        }
        if (question.from() >= question.to() || !spans.containsKey(question.from())) {
            return AdminFrame.Digest.NONE;
        }
        Collection<Span> range = spans.subMap(question.from(), question.to()).values();
        return range.stream().anyMatch(span -> span.unfinished > 0)
                ? AdminFrame.Digest.PENDING
                : AdminFrame.Digest.of(
                        range.stream().mapToLong(span -> span.sum).sum());
    }

    @Override
    public String describe(AdminFrame.AskDigest question) {
        return "what the commands " + (question.from() + 1) + " to " + question.to() + " did";
    }
}
