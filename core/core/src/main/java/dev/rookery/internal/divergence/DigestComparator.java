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
 * Holds a replica's digests against its peers', and stops it if a majority agrees on another. Each replica judges only
 * itself. Where they differ and none has a majority, nothing says which is right: all go on, and say so.
 */
final class DigestComparator {
    /** What is compared. */
    interface Subject {
        /** What to compare now, or null. */
        AdminFrame.@Nullable AskDigest next();

        /** For this replica or a peer. */
        AdminFrame.Digest answer(AdminFrame.AskDigest question);

        /** Whether its own digest is being made, however long that takes. */
        default boolean isAtWork() {
            return false;
        }

        String describe(AdminFrame.AskDigest question);
    }

    /** How often a question is put while peers that could decide it are down, and while they are only slower. */
    private static final int MAX_ROUNDS = 10;

    private static final int MAX_ROUNDS_FOR_THE_SLOW = 600;

    private final ReplicaContext context;
    private final Subject subject;
    private final Runnable onAgreement;
    private final Consumer<String> onDoubt;
    private final CoalescingTask round;
    private final Map<Node, AdminFrame.Digest> answers = new LinkedHashMap<>();
    private AdminFrame.@Nullable AskDigest open;
    private int rounds;
    private boolean aPeerIsSlower;
    private boolean closed;

    /** @param onDoubt hears, in a sentence, of a difference that no majority decides */
    DigestComparator(ReplicaContext context, Subject subject, Runnable onAgreement, Consumer<String> onDoubt) {
        this.onAgreement = onAgreement;
        this.onDoubt = onDoubt;
        this.context = context;
        this.subject = subject;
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
            open = subject.next();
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
        AdminFrame.Digest own = subject.answer(question);
        boolean patient =
                subject.isAtWork() || ++rounds < (own.known() && aPeerIsSlower ? MAX_ROUNDS_FOR_THE_SLOW : MAX_ROUNDS);
        if (!own.known()) {
            return !(own.pending() && patient);
        }
        int majority = (answers.size() + 1) / 2 + 1;
        if (Collections.frequency(answers.values(), own) + 1 >= majority) {
            onAgreement.run();
            return true;
        }
        for (AdminFrame.Digest other : answers.values()) {
            if (other.known() && Collections.frequency(answers.values(), other) >= majority) {
                throw new DivergedException(context.self().name() + " has diverged: " + names(other::equals)
                        + " agree with each other on " + subject.describe(question) + ", and not with it");
            }
        }
        if (patient && answers.containsValue(AdminFrame.Digest.PENDING)) {
            return false;
        }
        String others = names(digest -> digest.known() && !digest.equals(own));
        if (!others.isEmpty()) {
            onDoubt.accept("It differs from " + others + " on " + subject.describe(question)
                    + ", and no majority agrees; the service may not be deterministic.");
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
