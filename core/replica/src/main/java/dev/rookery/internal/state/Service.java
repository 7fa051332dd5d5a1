package dev.rookery.internal.state;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Text;

/** Runs a user's {@link StateMachine} on bytes. Thread-safe. */
public final class Service {
    private final Machine machine;
    private final Declarations declarations;
    private final int maxValueBytes;

    public Service(Machine machine, Limits limits) {
        this.machine = machine;
        this.declarations = machine.declarations;
        this.maxValueBytes = limits.maxValueBytes();
        declarations.freeze();
    }

    public static Declarations declarations(Machine machine) {
        return machine.declarations;
    }

    /** The run that this thread is in. */
    public static Transaction transaction(Machine machine) {
        Transaction transaction = machine.transaction.get();
        if (transaction == null) {
            throw new IllegalStateException(
                    "Replicated state can be reached only from a handler, on the handler's own thread.");
        }
        return transaction;
    }

    public boolean knows(String commandType) {
        return declarations.command(commandType) != null;
    }

    /** Runs a command atomically: unless the outcome is a result, the view is as it was. */
    public Outcome execute(Invocation invocation, View view) {
        Envelope envelope = invocation.envelope();
        CommandType type = declarations.command(envelope.type());
        if (type == null) {
            throw lacks("command", envelope.type());
        }
        Object command;
        try {
            command = type.command().decode(envelope.payload());
        } catch (CodecException e) {
            return Outcome.refused("The command " + e.getMessage());
        }
        if (command == null) {
            return Outcome.refused("The command " + type.name() + " cannot be decoded: it is null");
        }
        Transaction transaction = new Transaction(declarations, invocation, view);
        machine.transaction.set(transaction);
        try {
            Object result = machine.executeCommand((Command<?>) command);
            transaction.checkAlive();
            return Outcome.done(withinLimit(type.result().encode(result), "The result"));
        } catch (Exception e) {
            view.undo();
            return Outcome.failed(transaction.causeOr(e));
        } finally {
            machine.transaction.set(null);
        }
    }

    /** The object with the name of its class. */
    public Bytes encode(PRObject object) {
        TypeCodec codec = declarations.stored(object.getClass()).codec();
        Bytes fields = codec.encode(object);
        return new Encoder(fields.length() + 32).text(codec.name()).raw(fields).done();
    }

    /** The reverse of {@link #encode}. A replica made these bytes, so a failure is an {@link Accident}. */
    public PRObject decode(Bytes bytes) {
        Decoder in = new Decoder(bytes);
        String name = in.text();
        Declarations.StoredType type = declarations.stored(name);
        if (type == null) {
            throw lacks("stored class", name);
        }
        try {
            PRObject object = (PRObject) requireNonNull(type.codec().decode(in.rest()));
            ((Resident) object).placed = true;
            return object;
        } catch (CodecException e) {
            throw new Accident("The stored object " + e.getMessage(), e);
        }
    }

    public int maxValueBytes() {
        return maxValueBytes;
    }

    public Bytes withinLimit(Bytes value, String what) {
        if (value.length() > maxValueBytes) {
            throw new IllegalStateException(what + " takes " + value.length() + " bytes, over the limit of "
                    + maxValueBytes + "; work on it in parts.");
        }
        return value;
    }

    private static Accident lacks(String what, String name) {
        return new Accident(
                "This replica's version of the service lacks the " + what + " " + Text.quote(name) + "; upgrade it.",
                null);
    }
}
