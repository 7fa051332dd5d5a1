package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Capture;
import dev.rookery.internal.state.Event;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.state.LocalView;
import dev.rookery.internal.state.View;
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
        return hasRoom(resumer) ? attempt(resumer) : Status.PARKED;
    }

    /** Keeps the outcome back until {@link #release()}. For the loop. */
    public final void hold() {
        holds++;
    }

    public final void release() {
        if (--holds == 0) {
            site.dispatcher().retire(this);
        }
    }

    /** About what it takes in memory. */
    public final int size() {
        return invocation.envelope().size();
    }

    /** Whether there is memory for what a run may make. If not, the job is resumed when there may be. */
    protected boolean hasRoom(Resumer resumer) {
        return slot == null || slot.mayRun(resumer);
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
        keep(result);
        site.dispatcher().finished.post(this);
        return Status.DONE;
    }

    /** Called on the loop after the last run. */
    protected void ran() {}

    /** Changes the outcome. For the loop, after the last run, while the job is held. */
    protected final void amend(UnaryOperator<Outcome> change) {
        keep(change.apply(requireNonNull(outcome)));
    }

    private void keep(Outcome made) {
        outcome = made;
        if (slot != null) {
            slot.charge(made);
        }
    }
}
