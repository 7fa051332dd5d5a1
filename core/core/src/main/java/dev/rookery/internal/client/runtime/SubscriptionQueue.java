package dev.rookery.internal.client.runtime;

import static java.util.Objects.requireNonNull;

import dev.rookery.Subscription;
import dev.rookery.SubscriptionLostException;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.client.Subscriber;
import dev.rookery.internal.codec.Instantiator;
import dev.rookery.internal.codec.TypeCodec;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Carries one subscription's events from the client's loop to its listener. */
final class SubscriptionQueue<E> implements Subscription, Subscriber {
    private static final long MAX_UNDELIVERED_BYTES = 16 << 20;
    private static final int BYTES_PER_EVENT = 64;

    /** What a client's subscriptions share. */
    static final class Shared {
        @SuppressWarnings("ThreadLocalUsage") // A listener of one client may wait for another client.
        private final ThreadLocal<Boolean> inListener = ThreadLocal.withInitial(() -> false);

        private final AtomicLong undeliveredBytes = new AtomicLong();
        private final CallbackExecutor callbacks;
        private final Consumer<Subscriber> cancel;
        private volatile boolean inUse;

        Shared(CallbackExecutor callbacks, Consumer<Subscriber> cancel) {
            this.callbacks = callbacks;
            this.cancel = cancel;
        }

        /** Whether the client has ever subscribed. A blocking call's result then waits for the events before it. */
        boolean isInUse() {
            return inUse;
        }

        boolean isInListener() {
            return inUse && inListener.get();
        }
    }

    private final Shared shared;
    private final Class<E> type;
    private final Map<String, TypeCodec> codecs;
    private final Consumer<? super E> listener;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    /** For the loop. */
    private boolean lost;

    private volatile boolean abandoned;

    SubscriptionQueue(Shared shared, Class<E> type, Consumer<? super E> listener) {
        this.shared = shared;
        this.type = type;
        this.codecs = Instantiator.concrete(type).stream()
                .map(TypeCodec::event)
                .collect(Collectors.toMap(TypeCodec::name, codec -> codec));
        this.listener = requireNonNull(listener, "listener");
        shared.inUse = true;
    }

    @Override
    public CompletableFuture<Void> ended() {
        return ended.copy();
    }

    @Override
    public void close() {
        ended.complete(null);
        shared.cancel.accept(this);
    }

    @Override
    public boolean isListening() {
        return !ended.isDone();
    }

    @Override
    public void event(ByteSlice encoded) {
        int weight = BYTES_PER_EVENT + encoded.length();
        if (shared.undeliveredBytes.get() > MAX_UNDELIVERED_BYTES) {
            lost("The client's listeners are too slow for their events.");
        }
        if (lost) {
            return;
        }
        shared.undeliveredBytes.addAndGet(weight);
        shared.callbacks.add(new CallbackExecutor.Item() {
            @Override
            public void run() {
                shared.undeliveredBytes.addAndGet(-weight);
                deliver(encoded);
            }

            @Override
            public void abandon() {
                abandoned = true;
            }

            @Override
            public boolean canBeOvertaken() {
                return ended.isDone();
            }
        });
    }

    @Override
    public void lost(String why) {
        if (lost) {
            return;
        }
        lost = true;
        shared.callbacks.add(new CallbackExecutor.Item() {
            @Override
            public void run() {
                fail(new SubscriptionLostException(why));
            }

            @Override
            public boolean canBeOvertaken() {
                return ended.isDone();
            }
        });
    }

    private void deliver(ByteSlice encoded) {
        if (ended.isDone() || abandoned) {
            return;
        }
        try {
            shared.inListener.set(true);
            try {
                Decoder in = new Decoder(encoded);
                TypeCodec codec = codecs.get(in.text());
                if (codec != null) {
                    listener.accept(type.cast(codec.decode(in.rest())));
                }
            } finally {
                shared.inListener.remove();
            }
        } catch (RuntimeException | Error e) {
            fail(e);
        }
    }

    private void fail(Throwable cause) {
        shared.cancel.accept(this);
        ended.completeExceptionally(cause);
    }
}
