package dev.rookery.internal.oracle;

import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.Repartitioned;
import dev.rookery.StateMachine;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.placement.Orders;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.wire.Layout;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The work of the oracle's leader. It logs the partitions' hints, and has one thing done at a time: first the orders to add and remove
 * partitions, then the plan, then the return of strays that hold nothing. What is left to do follows from the placement and the
 * replicated state, so another leader goes on where it stopped.
 */
final class Steward {
    private static final Logger LOG = LoggerFactory.getLogger(Steward.class);
    private static final int MAX_OPEN_HINTS = 256;
    private static final int MAX_EMPTY_STRAYS = 4096;
    private static final int RETRY_STUCK_TIMEOUTS = 5;

    private final Site site;
    private final Errands errands;
    private final Lookout lookout;
    private final Mover mover;
    private final Resizing resizing;
    private final Planner planner;
    private final Deferred look;
    private final Deferred retryStuck;
    private final Set<String> emptyStrays = new LinkedHashSet<>();

    /** The moves of the plan with that number that have not been made or passed over. */
    private final Map<String, Integer> todo = new LinkedHashMap<>();

    private long planNumber;
    private int openHints;
    private boolean telling;
    private boolean upToDate;
    private boolean closed;

    Steward(Site site, StateMachine service) {
        this.site = site;
        this.errands = new Errands(site);
        this.lookout = new Lookout(site, service.oracle(), this::hear);
        this.mover = new Mover(site, errands, lookout, this::look);
        this.resizing = new Resizing(mover, lookout, order -> tell(new Locator.Fulfil(order)));
        this.planner = new Planner(site, service.placementPolicy(), this::tell);
        this.look = new Deferred(site.loop(), Informant.periodMillis(site.config()), this::look);
        this.retryStuck = new Deferred(
                site.loop(),
                RETRY_STUCK_TIMEOUTS * site.config().leaderTimeout().toMillis(),
                resizing::retryStuck);
        site.loop().execute(this::look);
    }

    void close() {
        closed = true;
        planner.close();
        lookout.watch(Set.of());
        errands.close();
    }

    private void hear(Bulletin.Hints hints) {
        hints.emptyStrays().stream()
                .limit(Math.max(0, MAX_EMPTY_STRAYS - emptyStrays.size()))
                .forEach(emptyStrays::add);
        if (hints.sample().length() > 0 && openHints < MAX_OPEN_HINTS) {
            openHints++;
            errands.tell(
                    new Locator.Observe(
                            hints.sample().toArray(),
                            site.config().repartitioning().halfLife().toMillis()),
                    logged -> {
                        openHints--;
                        planner.observed(hints.multiPartition());
                    });
        }
    }

    private void look() {
        if (closed) {
            return;
        }
        look.request();
        Locator.Agenda agenda = Locator.agendaIn(site.store());
        watch(agenda);
        if (!upToDate && !telling) {
            tell(new Locator.Ping());
        }
        if (!lookout.isCurrent() || telling || mover.isBusy()) {
            return;
        }
        retryStuck.request();
        resizing.step(agenda.open);
        Placement placement = lookout.placement();
        List<Integer> staying = Resizing.staying(placement.layout(), agenda.open);
        Locator.Adopt plan = Locator.planIn(site.store());
        if (isFree() && plan != null) {
            pursue(plan, placement, staying);
        } else if (isFree()) {
            planner.consider(agenda, placement, staying);
        }
        if (isFree()) {
            sweep(placement, staying);
        }
        if (isFree()) {
            resizing.release(agenda.open);
        }
    }

    private boolean isFree() {
        return !telling && !mover.isBusy();
    }

    /** Any partition that it knows of may be the only one left that can say which there are. */
    private void watch(Locator.Agenda agenda) {
        List<Orders.Resize> orders = Stream.concat(
                        agenda.open.stream(), agenda.done.stream().filter(Orders.Resize::adds))
                .toList();
        orders.stream()
                .filter(order ->
                        order.adds() || site.book().members(order.partition()).isEmpty())
                .forEach(order -> site.book().introduce(order.nodes()));
        Layout layout = site.book().layout();
        lookout.watch(Stream.of(
                        layout.stream().boxed(),
                        orders.stream().map(Orders.Resize::partition),
                        site.config().nodes().stream().map(Node::partition))
                .flatMap(partitions -> partitions)
                .filter(partition -> partition != Node.ORACLE && !layout.isRetired(partition))
                .collect(Collectors.toCollection(TreeSet::new)));
    }

    private void pursue(Locator.Adopt plan, Placement placement, List<Integer> staying) {
        if (plan.number() != planNumber) {
            planNumber = plan.number();
            todo.clear();
            IntStream.range(0, plan.keys().size())
                    .forEach(i -> todo.put(plan.keys().get(i), plan.targets().get(i)));
        }
        boolean full = placement.strayCount() + Mover.MAX_KEYS > Placement.MAX_STRAYS;
        todo.entrySet()
                .removeIf(move -> placement.owner(move.getKey()) == move.getValue()
                        || !staying.contains(move.getValue())
                        || (full && !placement.isStray(move.getKey())));
        if (!todo.isEmpty()) {
            // A key that holds nothing would only fill the table.
            move(placement, todo, bytes -> bytes > 0, todo.keySet());
            return;
        }
        int moved = (int) IntStream.range(0, plan.keys().size())
                .filter(i ->
                        placement.owner(plan.keys().get(i)) == plan.targets().get(i))
                .count();
        if (moved > 0) {
            LOG.info("Plan {} is in force in epoch {}, and has moved {} keys", plan.number(), placement.epoch(), moved);
        }
        tell(new Locator.Conclude(plan.number(), new Repartitioned(placement.epoch(), moved)));
    }

    private void sweep(Placement placement, List<Integer> staying) {
        emptyStrays.removeIf(
                key -> !placement.isStray(key) || !staying.contains(placement.home(placement.slotOf(key))));
        if (!emptyStrays.isEmpty()) {
            Map<String, Integer> homes = new LinkedHashMap<>();
            emptyStrays.forEach(key -> homes.put(key, placement.home(placement.slotOf(key))));
            move(placement, homes, bytes -> bytes == 0, emptyStrays);
        }
    }

    /** Takes a step with the first of these keys, and others of its partition. Those that stay are taken out of {@code wanted}. */
    private void move(Placement placement, Map<String, Integer> targets, LongPredicate goes, Set<String> wanted) {
        int source = placement.owner(targets.keySet().iterator().next());
        mover.move(
                source,
                Mover.firstOf(targets.entrySet().stream().filter(move -> placement.owner(move.getKey()) == source)),
                goes,
                staying -> staying.keys().keySet().forEach(wanted::remove));
    }

    private void tell(Command<Void> command) {
        telling = true;
        errands.tell(command, logged -> {
            telling = false;
            upToDate |= logged;
            if (logged) {
                look();
            }
        });
    }
}
