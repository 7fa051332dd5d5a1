package dev.rookery.scheduling.contract;

import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** A task that parks until it is opened. */
public final class ParkedTask implements Task {
    private final Footprint footprint;
    private final CompletableFuture<Resumer> reached = new CompletableFuture<>();
    private volatile boolean open;

    public ParkedTask(Footprint footprint) {
        this.footprint = footprint;
    }

    /** Waits for the first run. */
    public Resumer resumer() throws InterruptedException, ExecutionException {
        return reached.get();
    }

    /** Waits for the first run, and lets the next one finish. */
    public void open() throws InterruptedException, ExecutionException {
        Resumer resumer = resumer();
        open = true;
        resumer.resume();
    }

    @Override
    public Footprint footprint() {
        return footprint;
    }

    @Override
    public Status run(Resumer resumer) {
        Status status = open ? Status.DONE : Status.PARKED;
        reached.complete(resumer);
        return status;
    }
}
