package dev.rookery.internal.divergence;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.DigestSpan;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.session.SessionTable;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Digests of the effects of the latest commands: their results, their events and the objects that they wrote. Each
 * command's worker computes its hash, so the cost depends on the writes and not on the size of the state.
 */
public final class ExecutionDigest implements DigestComparator.DigestSource {

    private static final int MAX_SPANS = 32_768;

    private final CommandExecutor executor;
    private final SessionTable sessions;
    /** The spans, by their first sequence number. */
    private final NavigableMap<Long, DigestSpan> spans = new TreeMap<>();

    private @Nullable DigestSpan current;
    private long compared;

    ExecutionDigest(CommandExecutor executor, SessionTable sessions) {
        this.executor = executor;
        this.sessions = sessions;
    }

    void sequencing(CommandTask task) {
        if (current == null) {
            current = new DigestSpan();
            spans.put(task.sequenceNumber(), current);
            if (spans.size() > MAX_SPANS) {
                spans.pollFirstEntry();
            }
        }
        current.add(task);
    }

    void positionRead() {
        current = null;
    }

    @Override
    public AdminFrame.@Nullable AskDigest next() {
        long from = Objects.requireNonNullElse(spans.ceilingKey(compared), compared);
        compared = from;
        for (DigestSpan span : spans.tailMap(from).values()) {
            if (!span.isComplete()) {
                break;
            }
            compared = span.end();
        }
        return compared == from ? null : new AdminFrame.AskDigest(executor.build(), false, from, compared);
    }

    @Override
    public AdminFrame.Digest answer(AdminFrame.AskDigest question) {
        if (question.to() > sessions.nextSequenceNumber()) {
            return AdminFrame.Digest.PENDING;
        }
        if (question.from() >= question.to() || !spans.containsKey(question.from())) {
            return AdminFrame.Digest.NONE;
        }
        Collection<DigestSpan> range =
                spans.subMap(question.from(), question.to()).values();
        return range.stream().anyMatch(span -> !span.isComplete())
                ? AdminFrame.Digest.PENDING
                : AdminFrame.Digest.of(
                        range.stream().mapToLong(span -> span.sum()).sum());
    }

    @Override
    public String describe(AdminFrame.AskDigest question) {
        return "what the commands " + (question.from() + 1) + " to " + question.to() + " did";
    }
}
