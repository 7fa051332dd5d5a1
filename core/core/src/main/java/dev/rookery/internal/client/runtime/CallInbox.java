package dev.rookery.internal.client.runtime;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries calls from any thread to the client's loop, in order and without a lock. The calls link to each other, and
 * the loop takes all of them at once. The limit on open calls bounds them.
 */
final class CallInbox {
    private static final Object CLOSED = new Object();

    /** The latest call, null, or {@link #CLOSED}. */
    private final AtomicReference<@Nullable Object> latest = new AtomicReference<>();

    private final AtomicBoolean drainRequested = new AtomicBoolean();
    private final Executor loop;
    private final Consumer<OpenCall> receiver;
    private final Runnable drain = this::drain;

    /** The calls that the loop has taken and not yet passed on, so that a receiver that throws loses no others. */
    private @Nullable OpenCall taken;

    CallInbox(Executor loop, Consumer<OpenCall> receiver) {
        this.loop = loop;
        this.receiver = receiver;
    }

    /** Adds a call, which waits for a {@link #flush}. Returns false if the inbox is closed. */
    boolean add(OpenCall call) {
        for (Object before = latest.get(); before != CLOSED; before = latest.get()) {
            call.link = (OpenCall) before;
            if (latest.compareAndSet(before, call)) {
                return true;
            }
        }
        return false;
    }

    /** Has the loop take the calls, if there are any. */
    void flush() {
        if (!drainRequested.get() && latest.get() instanceof OpenCall && drainRequested.compareAndSet(false, true)) {
            loop.execute(drain);
        }
    }

    /** Passes on every call that was added, and refuses all later ones. For the loop's thread. */
    void close() {
        Object last = latest.getAndSet(CLOSED);
        passOnTaken();
        passOn(last);
    }

    private void drain() {
        // Cleared first, so that a sender that sees the flag set has its call taken by this pass.
        drainRequested.set(false);
        if (latest.get() != CLOSED) {
            passOn(latest.getAndSet(null));
        }
    }

    private void passOn(@Nullable Object last) {
        OpenCall oldest = null;
        for (OpenCall call = last instanceof OpenCall open ? open : null; call != null; ) {
            OpenCall earlier = call.link;
            call.link = oldest;
            oldest = call;
            call = earlier;
        }
        taken = oldest;
        passOnTaken();
    }

    private void passOnTaken() {
        for (OpenCall call = taken; call != null; call = taken) {
            taken = call.link;
            call.link = null;
            receiver.accept(call);
        }
    }
}
