package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.session.Allowance;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Capture;
import dev.rookery.internal.state.Event;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.state.LocalView;
import dev.rookery.internal.state.View;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A command that has its place in the partition's order. Its outcome and events leave when nothing holds it any more. */
public abstract class Job implements Task {
    protected final Site site;
    final @Nullable Slot slot;
    final List<Event> events = new ArrayList<>(0);
    /** Both are set on the loop, before the job reaches a worker. */
    long place;

    @Nullable
    Capture capture;

    @Nullable
    Outcome outcome;

    private final Invocation invocation;
    /** At first, its own run holds it. */
    private int holds = 1;
    /** What bounds its memory while it is held for other partitions. Its session is charged only afterwards. */
    private @Nullable Allowance room;

    /** The slot is null if this partition does not answer for the command. */
    protected Job(Site site, Invocation invocation, @Nullable Slot slot) {
        this.site = site;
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

    public final long place() {
        return place;
    }

    @Override
    public Footprint footprint() {
        return invocation.envelope().footprint();
    }

    /** Null until the last run has ended. */
    public final @Nullable Outcome outcome() {
        return outcome;
    }

    @Override
    public final Status run(Resumer resumer) {
        return sessionHasRoom(resumer) && (room == null || room.admits(place, resumer))
                ? attempt(resumer)
                : Status.PARKED;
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
            room.charge(place, value);
        }
    }

    /** The job is no longer held. */
    protected void free(Allowance charged) {
        charged.release(place);
    }

    /** One run, which parks or calls {@link #finish}. */
    protected abstract Status attempt(Resumer resumer);

    /** A view for one run. */
    protected final LocalView localView() {
        return new LocalView(site.service(), site.store(), requireNonNull(capture), events);
    }

    protected final Outcome execute(View view) {
        return site.service().execute(invocation, view);
    }

    /** Runs the steps of these keys. */
    protected final Outcome executeSteps(Predicate<String> share) {
        return site.service()
                .executeSteps(
                        invocation,
                        share,
                        key -> site.placement().holds(site.self().partition(), key),
                        site.store(),
                        this::localView);
    }

    /** Ends the last run. */
    protected final Status finish(Outcome result) {
        outcome = result;
        if (room == null) {
            chargeSession();
        } else {
            charge(result.body());
            events.forEach(event -> charge(event.encoded()));
        }
        site.dispatcher().finished.post(this);
        return Status.DONE;
    }

    /** Called on the loop after the last run. */
    protected void ran() {}

    /** Changes the outcome. For the loop, after the last run, while the job is held. */
    protected final void amend(UnaryOperator<Outcome> change) {
        outcome = change.apply(requireNonNull(outcome));
    }

    private void chargeSession() {
        if (slot != null) {
            slot.charge(requireNonNull(outcome));
        }
    }
}
