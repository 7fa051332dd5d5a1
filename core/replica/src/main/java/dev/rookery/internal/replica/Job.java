package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.Faults;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.session.Allowance;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Capture;
import dev.rookery.internal.state.Event;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.state.LocalView;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.View;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Hashes;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Text;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A command that has its place in the partition's order. Its outcome and events leave when nothing holds it any more. */
public abstract class Job implements Task {
    private static final Logger LOG = LoggerFactory.getLogger(Job.class);

    protected final Site site;

    /** As it was when the job was made, which is when it takes its place. */
    private final Placement placement;

    final @Nullable Slot slot;
    final List<Event> events = new ArrayList<>(0);
    /** These five are set on the loop, before the job reaches a worker. */
    long place;

    long rank;
    Effects.@Nullable Span span;

    @Nullable
    Capture capture;

    Instruments.@Nullable Trace trace;

    @Nullable
    Outcome outcome;

    /** A hash of what it did, once its last run has ended. */
    long effect;

    private final List<LocalView> views = new ArrayList<>(1);
    private final Invocation invocation;
    /** At first, its own run holds it. */
    private int holds = 1;
    /** What bounds its memory while it is held for other partitions. Its session is charged only afterwards. */
    private @Nullable Allowance room;

    /** The slot is null if this partition does not answer for the command. */
    protected Job(Site site, Invocation invocation, @Nullable Slot slot) {
        this.site = site;
        this.placement = site.placement();
        this.invocation = invocation;
        this.slot = slot;
    }

    /** A command whose keys are all here. */
    public static Job local(Site site, Invocation invocation, Slot slot) {
        return new Job(site, invocation, slot) {
            @Override
            protected Status attempt(Resumer resumer) {
                boolean atomic = site.service().way(invocation.envelope().type()) == CommandType.Way.ATOMIC;
                return finish(atomic ? execute(localView()) : executeSteps(key -> true));
            }
        };
    }

    public final Invocation invocation() {
        return invocation;
    }

    public final Placement placement() {
        return placement;
    }

    /** Whether it has other destinations. */
    public boolean isShared() {
        return false;
    }

    public final boolean isAnsweredHere() {
        return slot != null;
    }

    /** Whether it is work for the service, and not a try that will be repeated with more keys. After its last run. */
    public final boolean isLoad() {
        return requireNonNull(outcome).kind() != Outcome.Kind.NEEDS
                && !Service.isUpkeep(invocation.envelope().type());
    }

    /** After its last run. */
    public final List<Event> events() {
        return events;
    }

    /** How many logged commands come before it. */
    public final long place() {
        return place;
    }

    /** Rises with the order at this replica, which has reads that the others have not. */
    public final long rank() {
        return rank;
    }

    /** Whether all replicas have it. */
    public final boolean isLogged() {
        return slot == null || slot.isLogged();
    }

    @Override
    public Footprint footprint() {
        return invocation.envelope().footprint();
    }

    @Override
    public final @Nullable Object kind() {
        String type = invocation.envelope().type();
        return Service.hasAnyCost(type) ? null : type;
    }

    /** Null until the last run has ended. */
    public final @Nullable Outcome outcome() {
        return outcome;
    }

    @Override
    public final Status run(Resumer resumer) {
        if (trace != null) {
            trace.runBegins();
        }
        try {
            return sessionHasRoom(resumer) && (room == null || room.admits(rank, resumer))
                    ? attempt(resumer)
                    : Status.PARKED;
        } catch (Error e) {
            LOG.error(
                    "{} cannot run the command {} {}",
                    site.self().name(),
                    Text.quote(invocation.envelope().type()),
                    Text.line(Text.cut(invocation.envelope().footprint().toString(), 200)));
            throw e;
        }
    }

    /** Keeps the outcome back until {@link #release()}. For the loop, before the job is handed over. */
    public final void hold(Allowance within) {
        room = within;
        holds++;
    }

    public final void release() {
        if (--holds == 0) {
            if (room != null) {
                chargeSession();
                free(room);
            }
            released();
            site.dispatcher().retire(this);
        }
    }

    /** About what it takes in memory. */
    public final int size() {
        return invocation.envelope().size();
    }

    /** Whether its session can take another result. If not, the resumer hears when it may. */
    protected final boolean sessionHasRoom(Resumer resumer) {
        return slot == null || slot.mayRun(resumer);
    }

    /** Counts bytes that stay in memory while the job is held. */
    protected final void charge(Bytes value) {
        if (room != null && room.isLarge(value)) {
            room.charge(rank, value);
        }
    }

    /** The job is no longer held. */
    protected void free(Allowance charged) {
        charged.release(rank);
    }

    /** One run, which parks or calls {@link #finish}. */
    protected abstract Status attempt(Resumer resumer);

    /** A view for one run. */
    protected final LocalView localView() {
        LocalView view = new LocalView(site.service(), site.store(), requireNonNull(capture), events);
        views.add(view);
        return view;
    }

    protected final Outcome execute(View view) {
        return site.service().execute(invocation, view);
    }

    /**
     * Runs the steps of these keys. Where replicas may lie, only equal bytes reach the partition that answers, so the steps' messages
     * stay behind.
     */
    protected final Outcome executeSteps(Predicate<String> share) {
        Outcome steps = site.service()
                .executeSteps(
                        invocation,
                        share,
                        key -> placement.holds(site.self().partition(), key),
                        site.store(),
                        this::localView);
        boolean needsWitnesses = !isAnsweredHere() && site.config().faults() == Faults.BYZANTINE;
        return needsWitnesses && steps.kind() == Outcome.Kind.PARTS ? steps.comparable() : steps;
    }

    /** Ends the last run. */
    protected final Status finish(Outcome result) {
        outcome = result;
        if (span != null) {
            effect = effectOf(result);
        }
        views.clear();
        if (room == null) {
            chargeSession();
        } else {
            charge(result.body());
            events.forEach(event -> charge(event.encoded()));
        }
        if (trace != null) {
            trace.lastRunEnded();
        }
        site.dispatcher().finished.post(this);
        return Status.DONE;
    }

    /** Called on the loop after the last run. */
    protected void ran() {}

    /** Called on the loop just before the outcome leaves. Earlier commands that conflict with it have been released. */
    protected void released() {}

    /** Changes the outcome. For the loop, after the last run and before the outcome leaves. */
    protected final void amend(UnaryOperator<Outcome> change) {
        outcome = change.apply(requireNonNull(outcome));
    }

    private long effectOf(Outcome result) {
        long sum =
                Hashes.of(result.kind().name().hashCode(), result.comparable().body());
        for (LocalView view : views) {
            sum += view.effect();
        }
        for (Event event : events) {
            sum += Hashes.of(event.key().hashCode(), event.encoded());
        }
        return Hashes.of(place, sum);
    }

    private void chargeSession() {
        if (slot != null) {
            slot.charge(requireNonNull(outcome));
        }
    }
}
