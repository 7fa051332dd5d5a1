package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Capture;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.state.LocalView;
import dev.rookery.internal.state.View;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import org.jspecify.annotations.Nullable;

/** A command that has its place in the partition's order. */
public abstract class Job implements Task {
    private final Site site;
    private final Invocation invocation;
    final @Nullable Slot slot;
    /** Both are set on the loop, before the job reaches a worker. */
    long place;

    @Nullable
    Capture capture;

    @Nullable
    Outcome outcome;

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
            public Status run(Resumer resumer) {
                return finish(execute(localView()));
            }
        };
    }

    @Override
    public final Footprint footprint() {
        return invocation.envelope().footprint();
    }

    /** A view for one run. */
    protected final LocalView localView() {
        return new LocalView(site.service(), site.store(), requireNonNull(capture));
    }

    protected final Outcome execute(View view) {
        return site.service().execute(invocation, view);
    }

    /** Lets the outcome leave. */
    protected final Status finish(Outcome result) {
        outcome = result;
        site.dispatcher().finished.post(this);
        return Status.DONE;
    }

    /** Called on the loop once the job has finished, before any cut that waits for it goes on. */
    protected void retire() {}

    final int size() {
        return invocation.envelope().size();
    }
}
