package dev.rookery.internal.execution;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.store.Timer;
import java.time.Instant;

/** The events that one transaction emits, and the timers that it sets and cancels. For the handler's thread only. */
public final class EventsAndTimers {
    private final Transaction transaction;
    private final CommandExecutor executor;
    private final TypeRegistry declarations;
    private final AllowedAccess allowed;
    private final TransactionView view;
    private int events;
    private long eventBytes;

    EventsAndTimers(Transaction transaction, CommandExecutor executor, AllowedAccess allowed, TransactionView view) {
        this.transaction = transaction;
        this.executor = executor;
        this.declarations = executor.declared();
        this.allowed = allowed;
        this.view = view;
    }

    public void emit(String key, Object event) {
        onWrittenKey(key, " emitted an event of ", () -> {
            ByteSlice encoded = declarations.event(event.getClass()).encodeNamed(event);
            eventBytes += encoded.length();
            if (++events > SizeLimits.MAX_EVENTS_PER_COMMAND || eventBytes > executor.maxValueBytes()) {
                throw new IllegalStateException("A command can emit " + SizeLimits.MAX_EVENTS_PER_COMMAND
                        + " events of " + executor.maxValueBytes() + " bytes in all; emit less.");
            }
            view.emit(new Event(key, encoded));
        });
    }

    public void setTimer(String key, String timer, Instant due, Command<?> command) {
        onWrittenKey(key, " set a timer of ", () -> {
            CommandType type = CommandType.of(command.getClass());
            if (!type.equals(declarations.command(type.name()))
                    || type.executionKind() != CommandType.ExecutionKind.ATOMIC) {
                throw new IllegalArgumentException(
                        type.name()
                                + " cannot be a timer's command; it must be a command of this service, and neither Independent nor an Audit.");
            }
            Envelope envelope = executor.requireSendable(type.envelope(command));
            String unreadable = executor.decoder().whyUndecodableAnywhere(envelope);
            if (unreadable != null) {
                throw new IllegalArgumentException("The timer's command " + unreadable);
            }
            Timer made = new Timer(millisOf(due), 0, envelope);
            executor.requireSendable(made.fire(key, timerName(timer)));
            view.set(key, timerName(timer), made.encode());
        });
    }

    public void cancelTimer(String key, String timer) {
        onWrittenKey(key, " cancelled a timer of ", () -> view.set(key, timerName(timer), null));
    }

    /** Events and timers belong to a key as a whole, and any write under it keeps them in order. */
    private void onWrittenKey(String key, String verb, Runnable action) {
        requireNonNull(key, "key");
        transaction.guarded(() -> {
            if (!allowed.allowsAnyWriteUnder(key)) {
                throw transaction.footprintViolation(verb, key, null);
            }
            action.run();
            return null;
        });
    }

    private static long millisOf(Instant due) {
        try {
            return due.toEpochMilli();
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("No timer can be set for " + due + "; for never, cancel it.", e);
        }
    }

    private String timerName(String timer) {
        String name = Timer.PREFIX + requireNonNull(timer, "timer");
        if (declarations.tables().covers(name)) {
            throw new IllegalArgumentException(
                    "A timer cannot have the name of a table's row; do not start it with U+0002.");
        }
        return name;
    }
}
