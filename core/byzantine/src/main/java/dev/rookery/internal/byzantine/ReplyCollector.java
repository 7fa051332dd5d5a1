package dev.rookery.internal.byzantine;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Sha256;
import dev.rookery.internal.protocol.Outcome;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The outcomes that replicas have given for one session's open commands. It outlasts the session's connections. */
final class ReplyCollector {
    /** Holds hashes, so that a faulty replica cannot make the client keep large results. */
    private record Answer(ByteSlice exact, ByteSlice comparable) {}

    private final int weakQuorum;

    /** By command number, and then by replica. The client's limit on open calls bounds the map. */
    private final NavigableMap<Long, Map<Integer, Answer>> open = new TreeMap<>();

    ReplyCollector(int weakQuorum) {
        this.weakQuorum = weakQuorum;
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    boolean isOpen(long number) {
        return open.containsKey(number);
    }

    void clear() {
        open.clear();
    }

    void sent(ClientRequest.Submit submit) {
        Set<Long> stillOpen = Set.copyOf(submit.requests().stillOpen());
        open.headMap(submit.requests().acknowledged(), true).keySet().removeIf(number -> !stillOpen.contains(number));
        submit.numbers().forEach(number -> open.putIfAbsent(number, new HashMap<>()));
    }

    /**
     * Counts a replica's first outcome for that command. Returns the outcome once, when f + 1 replicas have given it.
     * Correct replicas can differ in a failure's message, so if 2f + 1 outcomes are equal except for the message, it
     * returns the outcome without a message.
     */
    @Nullable
    Outcome count(int replica, long number, Outcome outcome) {
        Map<Integer, Answer> answers = open.get(number);
        if (answers == null || answers.containsKey(replica)) {
            return null;
        }
        Outcome comparable = outcome.comparable();
        ByteSlice exact = hash(outcome);
        Answer answer = new Answer(exact, comparable.equals(outcome) ? exact : hash(comparable));
        answers.put(replica, answer);
        boolean same = answers.values().stream()
                        .filter(other -> other.exact().equals(exact))
                        .count()
                >= weakQuorum;
        if (!same
                && answers.values().stream()
                                .filter(other -> other.comparable().equals(answer.comparable()))
                                .count()
                        < 2L * weakQuorum - 1) {
            return null;
        }
        open.remove(number);
        return same ? outcome : comparable;
    }

    private static ByteSlice hash(Outcome outcome) {
        return Sha256.of(new Encoder().text(outcome.kind().name()).done(), outcome.body());
    }
}
