package dev.rookery.internal.oracle;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.PRObject;
import dev.rookery.Repartitioned;
import dev.rookery.StateMachine;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.placement.OracleAdminCommands;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The location oracle's replicated state: Tasks 4 and 5 of Algorithm 2 in Le et al., "DynaStar: Optimized Dynamic
 * Partitioning for Scalable State Machine Replication". It holds the latest hints, the plan in progress, the operators' requests for plans, and the partitions that have come and gone. Any leader may compute a plan; the first plan that is logged under a number wins. The leader reads these objects from its store, which is always in memory, while commands run.
 */
public final class DynaStarOracle extends StateMachine {
    private static final String HINTS = "hints";
    private static final String PENDING_KEY = "agenda";
    private static final String PLAN = "plan";
    private static final long MAX_HINT_BYTES = 16 << 20;
    private static final int BYTES_PER_HINT = 128;

    /** Older hints would count for less than a thousandth. */
    private static final int HALF_LIVES_KEPT = 10;

    private static final int MAX_REQUESTS = 64;

    /** One partition's {@link WorkloadSample}. */
    static final class Hint extends PRObject {
        long millis;
        byte[] sample = {};
    }

    /** The hints that are kept have consecutive numbers. */
    static final class Window extends PRObject {
        long next;
        long bytes;
    }

    @WireName("Agenda")
    static final class PendingOperations extends PRObject {
        /** How many plans have been adopted. */
        long plans;

        /** The tokens of the requests that no plan has served yet, and the results of the latest served requests. */
        List<Long> requests = List.of();

        List<Served> served = List.of();

        /** The first release's open orders. The next write drops them. */
        List<Resize> open = List.of();

        /** For each partition that has been added or retired, which of the two was last. */
        List<Resize> done = List.of();

        /** Whether partitions have been added or removed since the last plan. */
        boolean resized;
    }

    static final class Plan extends PRObject {
        SetPlan adopted = new SetPlan(0, List.of(), false, List.of(), List.of(), "");
    }

    record Served(long token, Repartitioned result, String failure) {}

    @SuppressWarnings("ArrayRecordComponent") // It is only encoded.
    @WireName("Observe")
    record RecordSample(byte[] sample, long halfLifeMillis) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(HINTS);
        }
    }

    /**
     * Adopts a plan, if its number is the next and no other plan is in progress.
     *
     * @param requests the tokens of the requests that the plan serves
     * @param resized whether the plan was made because partitions were added or removed
     * @param targets the partition for each of the keys
     * @param failure why the policy made no plan, or empty
     */
    @WireName("Adopt")
    record SetPlan(
            long number, List<Long> requests, boolean resized, List<String> keys, List<Integer> targets, String failure)
            implements Command<Void> {}

    @WireName("Conclude")
    record FinishPlan(long number, Repartitioned result) implements Command<Void> {}

    /**
     * A partition that has been added, with its nodes, or retired. In the first release's logs it is also an operator's
     * command, and lists the other partitions.
     */
    record Resize(int partition, boolean adds, List<Node> nodes, List<Integer> others) implements Command<Boolean> {}

    @WireName("Fulfil")
    record NoteResize(Resize order) implements Command<Void> {}

    /** Does nothing. The reply tells a new leader that its store is up to date. */
    record Ping() implements Command<Void> {}

    public DynaStarOracle() {
        stores(Hint.class);
        stores(Window.class);
        stores(PendingOperations.class);
        stores(Plan.class);
        onVoid(RecordSample.class, this::recordSample);
        onVoid(SetPlan.class, this::setPlan);
        onVoid(FinishPlan.class, this::finishPlan);
        onVoid(NoteResize.class, this::noteResize);
        onVoid(Ping.class, ping -> {});
        on(OracleAdminCommands.Repartition.class, this::request);
        on(Resize.class, order -> false);
    }

    static PendingOperations pendingIn(ObjectStore store) {
        ByteSlice pending = store.reader().get(PENDING_KEY, "");
        return pending == null ? new PendingOperations() : decode(PendingOperations.class, pending);
    }

    /** Reads the plan in progress. A plan can be large, so it is decoded only when it has changed. */
    static final class PlanReader {
        private @Nullable ByteSlice encoded;
        private @Nullable SetPlan plan;

        /** Returns the plan in progress, or null. */
        @Nullable
        SetPlan planIn(ObjectStore store) {
            ByteSlice stored = store.reader().get(PLAN, "");
            if (!Objects.equals(stored, encoded)) {
                encoded = stored;
                plan = stored == null ? null : decode(Plan.class, stored).adopted;
            }
            return plan;
        }
    }

    /** Returns the stored hints, newest first. */
    static List<Hint> hintsIn(ObjectStore store) {
        List<Hint> hints = new ArrayList<>();
        store.reader().forEachUnder(HINTS, (key, name, encoded) -> {
            if (!name.isEmpty()) {
                hints.add(decode(Hint.class, encoded));
            }
        });
        Collections.reverse(hints);
        return hints;
    }

    private static <T extends PRObject> T decode(Class<T> type, ByteSlice named) {
        Decoder in = new Decoder(named);
        in.text();
        return type.cast(TypeCodec.stored(type).decodeObject(in.rest(), null));
    }

    private void recordSample(RecordSample command) {
        Window window = write(Window.class, HINTS);
        Hint hint = new Hint();
        hint.millis = now().toEpochMilli();
        hint.sample = command.sample();
        put(HINTS, HexFormat.of().toHexDigits(window.next++), hint);
        window.bytes += BYTES_PER_HINT + hint.sample.length;
        for (String name = oldest(); ; name = oldest()) {
            Hint old = requireNonNull(read(Hint.class, HINTS, name));
            if (window.bytes <= MAX_HINT_BYTES
                    && hint.millis - old.millis <= HALF_LIVES_KEPT * command.halfLifeMillis()) {
                return;
            }
            window.bytes -= BYTES_PER_HINT + old.sample.length;
            delete(HINTS, name);
        }
    }

    private String oldest() {
        return scan(Hint.class, HINTS, "0", null, 1).firstKey();
    }

    private @Nullable Repartitioned request(OracleAdminCommands.Repartition request) {
        Optional<Served> served = pending().served.stream()
                .filter(one -> one.token() == request.token())
                .findFirst();
        if (served.isEmpty() && !pending().requests.contains(request.token())) {
            updatePending(next -> next.requests = latest(next.requests, List.of(request.token()), MAX_REQUESTS));
        }
        if (served.isPresent() && !served.get().failure().isEmpty()) {
            throw new IllegalStateException(served.get().failure());
        }
        return served.map(Served::result).orElse(null);
    }

    private void noteResize(NoteResize command) {
        if (!pending().done.contains(command.order())) {
            updatePending(next -> {
                next.done = latest(
                        without(next.done, command.order().partition()),
                        List.of(command.order()),
                        SizeLimits.MAX_PARTITIONS);
                next.resized = true;
            });
        }
    }

    private void setPlan(SetPlan command) {
        if (command.number() == pending().plans + 1
                && read(Plan.class, PLAN) == null
                && command.keys().size() == command.targets().size()) {
            updatePending(next -> {
                next.plans++;
                next.resized &= !command.resized();
            });
            Plan plan = new Plan();
            plan.adopted = command;
            put(PLAN, plan);
        }
    }

    private void finishPlan(FinishPlan command) {
        Plan plan = read(Plan.class, PLAN);
        if (plan != null && plan.adopted.number() == command.number()) {
            List<Long> tokens = plan.adopted.requests();
            updatePending(next -> {
                next.requests = next.requests.stream()
                        .filter(token -> !tokens.contains(token))
                        .toList();
                next.served = latest(
                        next.served,
                        tokens.stream()
                                .map(token -> new Served(token, command.result(), plan.adopted.failure()))
                                .toList(),
                        MAX_REQUESTS);
            });
            delete(PLAN);
        }
    }

    /** Replaces the pending operations with a changed copy. */
    private void updatePending(Consumer<PendingOperations> change) {
        PendingOperations next = new PendingOperations();
        PendingOperations last = pending();
        next.plans = last.plans;
        next.requests = last.requests;
        next.served = last.served;

        next.done = last.done;
        next.resized = last.resized;
        change.accept(next);
        put(PENDING_KEY, next);
    }

    private PendingOperations pending() {
        return Objects.requireNonNullElseGet(read(PendingOperations.class, PENDING_KEY), PendingOperations::new);
    }

    private static List<Resize> without(List<Resize> orders, int partition) {
        return orders.stream().filter(order -> order.partition() != partition).toList();
    }

    private static <T> List<T> latest(List<T> earlier, List<T> later, int most) {
        return Stream.concat(earlier.stream(), later.stream())
                .skip(Math.max(0, earlier.size() + later.size() - most))
                .toList();
    }
}
