package dev.rookery.internal.divergence;

import dev.rookery.Node;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.environment.DivergedException;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.transport.CoalescingTask;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Compares a replica's digests with its peers', and stops the replica if a majority agrees on another digest. Each
 * replica judges only itself. If no digest has a majority, and more peers differ from it than can be faulty, the
 * replica is in doubt.
 */
final class DigestComparator {
    /** The source of one kind of digest. */
    interface DigestSource {
        /** What to compare now, or null. */
        AdminFrame.@Nullable AskDigest next();

        /** Returns this replica's digest, for its own comparison or for a peer's. */
        AdminFrame.Digest answer(AdminFrame.AskDigest question);

        /** Whether this replica is still computing its digest. The comparison then waits without a limit. */
        default boolean isComputing() {
            return false;
        }

        String describe(AdminFrame.AskDigest question);
    }

    /** How often a question is asked while the peers that could decide it are down, and while they are only slower. */
    private static final int MAX_ROUNDS = 10;

    private static final int MAX_ROUNDS_FOR_THE_SLOW = 600;

    private final ReplicaContext context;
    private final DigestSource source;
    private final Runnable onAgreement;
    private final Consumer<String> onDoubt;
    private final CoalescingTask round;
    private final Map<Node, AdminFrame.Digest> answers = new LinkedHashMap<>();
    private AdminFrame.@Nullable AskDigest open;
    private int rounds;
    private boolean aPeerIsSlower;
    private boolean closed;

    /**
     * Creates a comparator, and starts its rounds.
     *
     * @param onDoubt receives a sentence that describes a difference which no majority resolves
     */
    DigestComparator(ReplicaContext context, DigestSource source, Runnable onAgreement, Consumer<String> onDoubt) {
        this.onAgreement = onAgreement;
        this.onDoubt = onDoubt;
        this.context = context;
        this.source = source;
        this.round = new CoalescingTask(context.loop(), context.leaderTimeoutMillis() / 2, this::round);
        round.request();
    }

    void close() {
        closed = true;
    }

    private void round() {
        if (closed) {
            return;
        }
        List<Node> peers = context.book().members(context.self().partition()).stream()
                .filter(node -> node.replica() != context.self().replica())
                .toList();
        if (open == null && !peers.isEmpty()) {
            open = source.next();
            rounds = 0;
        }
        AdminFrame.AskDigest question = open;
        if (question == null || peers.isEmpty()) {
            round.request();
            return;
        }
        answers.clear();
        aPeerIsSlower = false;
        for (Node peer : peers) {
            OneShotRpc.ask(context.loop(), context.config(), peer, question, frame -> {
                answers.put(peer, frame instanceof AdminFrame.Digest digest ? digest : AdminFrame.Digest.PENDING);
                aPeerIsSlower |= frame.equals(AdminFrame.Digest.PENDING);
                if (answers.size() == peers.size() && !closed) {
                    round.request();
                    open = isDecided(question) ? null : question;
                }
            });
        }
    }

    private boolean isDecided(AdminFrame.AskDigest question) {
        AdminFrame.Digest own = source.answer(question);
        boolean keepWaiting = source.isComputing()
                || ++rounds < (own.known() && aPeerIsSlower ? MAX_ROUNDS_FOR_THE_SLOW : MAX_ROUNDS);
        if (!own.known()) {
            return !(own.pending() && keepWaiting);
        }
        int majority = (answers.size() + 1) / 2 + 1;
        if (Collections.frequency(answers.values(), own) + 1 >= majority) {
            onAgreement.run();
            return true;
        }
        for (AdminFrame.Digest other : answers.values()) {
            if (other.known() && Collections.frequency(answers.values(), other) >= majority) {
                throw new DivergedException(context.self().name() + " has diverged: " + names(other::equals)
                        + " agree with each other on " + source.describe(question) + ", and not with it");
            }
        }
        if (keepWaiting && answers.containsValue(AdminFrame.Digest.PENDING)) {
            return false;
        }
        Predicate<AdminFrame.Digest> differs = digest -> digest.known() && !digest.equals(own);
        int maxFaulty = answers.size() / 3;
        if (answers.values().stream().filter(differs).count() > maxFaulty) {
            onDoubt.accept("It differs from " + names(differs) + " on " + source.describe(question)
                    + ", and no majority agrees, so it serves no client; the service may not be deterministic.");
        }
        return true;
    }

    private String names(Predicate<AdminFrame.Digest> which) {
        return answers.entrySet().stream()
                .filter(answer -> which.test(answer.getValue()))
                .map(answer -> answer.getKey().name())
                .sorted()
                .collect(Collectors.joining(" and "));
    }
}
