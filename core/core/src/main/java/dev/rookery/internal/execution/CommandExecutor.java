package dev.rookery.internal.execution;

import dev.rookery.Command;
import dev.rookery.Keys;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.ReferenceResolver;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.lang.annotation.Target;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes commands, runs them on a user's {@link StateMachine}, and encodes results and objects. Thread-safe. */
public final class CommandExecutor {

    private final StateMachineBase machine;
    private final TypeRegistry declarations;
    private final SizeLimits limits;
    private final PartitioningOracle oracle;
    private final Set<String> skipped;

    public CommandExecutor(StateMachineBase machine, SizeLimits limits) {
        this(machine, limits, Set.of());
    }

    /**
     * @param skipped the {@linkplain Invocation#id ids} of logged commands that the operator has told every replica to
     *     skip
     */
    public CommandExecutor(StateMachineBase machine, SizeLimits limits, Set<String> skipped) {
        this.skipped = skipped;
        this.machine = machine;
        this.declarations = machine.declarations;
        this.limits = limits;
        this.oracle = machine.oracle();
        declarations.freeze(machine.getClass());
    }

    public static TypeRegistry declarations(StateMachineBase machine) {
        return machine.declarations;
    }

    /** The transaction of the handler that is running on this thread. */
    public static Transaction transaction(StateMachineBase machine) {
        Transaction transaction = machine.transaction.get();
        if (transaction == null) {
            throw new IllegalStateException(
                    "Replicated state can be reached only from a handler, on the handler's own thread.");
        }
        return transaction;
    }

    /** Whether the operator has told every replica to skip the command with this id. */
    public boolean isSkipped(long command) {
        return !skipped.isEmpty() && skipped.contains(HexFormat.of().toHexDigits(command));
    }

    /** Whether a client may send a command of this type. */
    public boolean knows(String commandType) {
        return declarations.command(commandType) != null
                || SystemCommand.runsNoHandler(SystemCommand.named(commandType));
    }

    /**
     * A hash that differs between two versions of a service if their {@code serviceVersion()} differs, or if one has a
     * command, class or field that the other lacks.
     */
    public long schema() {
        return Hashes.of(machine.serviceVersion(), declarations.schema());
    }

    public CommandType.ExecutionKind executionKind(Envelope command) {
        return command.system() != null
                ? CommandType.ExecutionKind.ATOMIC
                : typeOf(command.type()).executionKind();
    }

    /** Runs an atomic command. Unless the command succeeds, its changes to the view are undone. */
    public Outcome execute(Invocation invocation, TransactionView view) {
        SystemCommand system = invocation.envelope().system();
        if (system == null) {
            return withCommand(
                    invocation,
                    (type, command) -> run(
                            type,
                            new Transaction(this, invocation, view, key -> true),
                            () -> machine.executeCommand(command)));
        } else if (system == SystemCommand.Timer.FIRE) {
            return TimerFiring.run(limits, invocation, view, command -> execute(command, view));
        }
        return system == BackupCommandType.LOAD
                ? ChunkedObject.load(this, invocation.envelope(), view)
                : Outcome.NOTHING;
    }

    /** Instead of {@link #execute}: fails the command with the given failure, as if its handler had thrown at once. */
    public Outcome abort(Invocation invocation, TransactionView view, Failure failure) {
        return invocation.envelope().system() == SystemCommand.Timer.FIRE
                ? TimerFiring.run(limits, invocation, view, command -> Outcome.failed(failure))
                : Outcome.failed(failure);
    }

    /** Instead of {@link #executeSteps}: fails each of this partition's steps with the given failure. */
    public Outcome abortSteps(Invocation invocation, Predicate<String> share, Failure failure) {
        Stream<String> keys = executionKind(invocation.envelope()) == CommandType.ExecutionKind.PER_PARTITION
                ? Stream.of("")
                : invocation.steps(share).stream()
                        .map(step -> step.envelope().footprint().key(0));
        return Outcome.of(
                keys.map(key -> new Outcome.Part(key, Outcome.failed(failure))).toList(), maxValueBytes());
    }

    /** The failure that a client gets for an {@link Error} that a handler threw. */
    public static Failure failureOf(Error error) {
        return Failure.of(error.getClass(), error, UserStackFrame.sourceLocationOf(error));
    }

    /**
     * Runs one partition's share of an independent command or an audit.
     *
     * @param share the keys whose steps this partition runs
     * @param held the keys that this partition holds, and that a step may therefore read
     * @param views makes a view for each step
     */
    public Outcome executeSteps(
            Invocation invocation,
            Predicate<String> share,
            Predicate<String> held,
            ObjectStore store,
            Supplier<TransactionView> views) {
        return withCommand(invocation, (type, command) -> {
            List<Outcome.Part> parts = new ArrayList<>();
            if (type.executionKind() == CommandType.ExecutionKind.PER_PARTITION) {
                Keys keys = (first, limit) -> store.keys(first, limit, share);
                parts.add(new Outcome.Part(
                        "",
                        run(
                                type,
                                new Transaction(this, invocation, views.get(), held),
                                () -> declarations.step(command, keys))));
            } else {
                for (Invocation step : invocation.steps(share)) {
                    String key = step.envelope().footprint().key(0);
                    parts.add(new Outcome.Part(
                            key,
                            run(
                                    type,
                                    new Transaction(this, step, views.get(), held),
                                    () -> declarations.step(command, key))));
                }
            }
            return parts.stream().anyMatch(part -> part.outcome().equals(Transaction.NEEDS_THE_LOG))
                    ? Transaction.NEEDS_THE_LOG
                    : Outcome.of(parts, maxValueBytes());
        });
    }

    /** Encodes the wire name of the object's class, then the object. */
    public ByteSlice encode(PRObject object) {
        return object instanceof EncodedObject encodedObject
                ? encodedObject.bytes
                : declarations.stored(object.getClass()).codec().encodeNamed(object);
    }

    /**
     * The reverse of {@link #encode}. A running replica made these bytes, so a failure is a {@link ReplicaFatalError}.
     */
    public PRObject decode(ByteSlice bytes) {
        try {
            return decode(bytes, EncodingOrigin.PEER);
        } catch (CodecException e) {
            throw new ReplicaFatalError("The stored object " + e.getMessage(), e);
        }
    }

    private PRObject decode(ByteSlice bytes, EncodingOrigin source) {
        TypeRegistry.StoredType type = declarations.known(new Decoder(bytes).text());
        if (declarations.linked().contains(type.type())) {
            return new EncodedObject(type, bytes.copy());
        }
        PRObject object = type.decode(bytes, null, source);
        ObjectHeader.markStored(object);
        return object;
    }

    /**
     * As {@link #decode}, for an object that another version of the service may have stored, and that is to be kept.
     */
    public PRObject restore(String key, String name, ByteSlice bytes, EncodingOrigin source) {
        try {
            PRObject object = decode(bytes, source);
            // Re-encode, or replicas of one version could hold different bytes for one value, and seem to diverge.
            if (object instanceof Timer timer) {
                return timer.withPayload(recode(timer.command()));
            }
            if (!(object instanceof EncodedObject encodedObject)) {
                return object;
            }
            ReferenceResolver.Target target = new ReferenceResolver.Target(
                    key, name, encodedObject.type.codec().name());
            return new EncodedObject(
                    encodedObject.type, recode(target, bytes, source).copy());
        } catch (CodecException e) {
            throw new ReplicaFatalError(
                    "This version of the service cannot read what is stored at " + Transaction.describe(key, name)
                            + ". " + e.getMessage(),
                    e);
        }
    }

    /** A command's payload as this version encodes it. It fails with a {@link CodecException}. */
    ByteSlice recode(Envelope command) {
        TypeCodec codec = typeOf(command.type()).command();
        return codec.encode(codec.decode(command.payload()));
    }

    /** Why this version cannot decode a client's command of a type that it knows, or null. */
    public @Nullable String whyUndecodable(Envelope command) {
        if (command.runsNoHandler()) {
            return null;
        }
        CommandType type = typeOf(command.type());
        try {
            return type.command().decode(command.payload()) == null
                    ? type.name() + " cannot be decoded: it is null"
                    : null;
        } catch (CodecException e) {
            return e.getMessage();
        }
    }

    /** Re-encodes a linked object with this version of its class; an earlier version may have had other fields. */
    ByteSlice recode(ReferenceResolver.Target target, ByteSlice original, EncodingOrigin source) {
        ReferenceResolver references = new IdentityMap.Detached(declarations) {
            /**
             * Only the object being re-encoded has no handle. It is met here if a new field is initialized to
             * {@code this}.
             */
            @Override
            public Target targetOf(PRObject object) {
                return ((ObjectHeader) object).handle == null ? target : super.targetOf(object);
            }
        };
        TypeRegistry.StoredType type = declarations.known(target.type());
        return type.codec().encodeNamed(type.decode(original, references, source), references);
    }

    /** As {@link #decode}, but returns an instance of the user's class even if that class is linked. */
    PRObject unpack(ByteSlice bytes, ReferenceResolver references) {
        try {
            return declarations.known(new Decoder(bytes).text()).decode(bytes, references, EncodingOrigin.PEER);
        } catch (CodecException e) {
            throw new ReplicaFatalError("The stored object " + e.getMessage(), e);
        }
    }

    /**
     * The diff from the older encoding to the current one; null unless the class supplies a smaller diff that
     * reproduces the current encoding.
     */
    public @Nullable ByteSlice diff(ByteSlice older, ObjectHeader object, ByteSlice current) {
        if (!(object instanceof EncodedObject encodedObject
                        ? encodedObject.type
                        : declarations.stored(object.getClass()))
                .hasDiffs()) {
            return null;
        }
        try {
            ReferenceResolver references = new IdentityMap.Detached(declarations);
            PRObject base = unpack(older, references);
            ObjectHeader newer = object instanceof EncodedObject ? unpack(current, references) : object;
            byte[] diff = base.getClass() == newer.getClass() ? newer.getDiff(base) : null;
            return diff != null
                            && diff.length < current.length()
                            && patch(older, ByteSlice.of(diff)).equals(current)
                    ? ByteSlice.of(diff)
                    : null;
        } catch (RuntimeException wholeObjectInstead) {
            return null;
        }
    }

    /** The reverse of {@link #diff}. */
    public ByteSlice patch(ByteSlice older, ByteSlice diff) {
        ReferenceResolver references = new IdentityMap.Detached(declarations);
        PRObject object = unpack(older, references);
        ((ObjectHeader) object).updateFromDiff(diff.toArray());
        return declarations.stored(object.getClass()).codec().encodeNamed(object, references);
    }

    public SizeLimits limits() {
        return limits;
    }

    public int maxValueBytes() {
        return limits.maxValueBytes();
    }

    public ByteSlice withinLimit(ByteSlice value, String what) {
        if (value.length() > maxValueBytes()) {
            throw new IllegalStateException(what + " takes " + value.length() + " bytes, over the limit of "
                    + maxValueBytes() + "; work on it in parts.");
        }
        return value;
    }

    /** Whether this thread is running the given transaction. */
    boolean isRunning(Transaction transaction) {
        return transaction.equals(machine.transaction.get());
    }

    /**
     * Throws if the command is too large, or the oracle cannot place it. A timer with such a command could never fire.
     */
    Envelope requireSendable(Envelope command) {
        String refusal = limits.refusal(command.body().length());
        if (refusal != null) {
            throw new IllegalArgumentException(refusal);
        }
        for (Footprint.Entry entry : command.footprint().entries()) {
            oracle.isEverywhere(entry.key());
            oracle.slot(entry.key());
        }
        return command;
    }

    TypeRegistry declared() {
        return declarations;
    }

    private CommandType typeOf(String name) {
        CommandType type = declarations.command(name);
        if (type == null) {
            throw missingTypeError("command", name);
        }
        return type;
    }

    private Outcome withCommand(Invocation invocation, BiFunction<CommandType, Command<?>, Outcome> action) {
        if (isSkipped(invocation.seed())) {
            return Outcome.refused("The command was skipped at the operator's request.");
        }
        CommandType type = typeOf(invocation.envelope().type());
        Object command;
        try {
            command = type.command().decode(invocation.envelope().payload());
        } catch (CodecException e) {
            return undecodable(invocation, e);
        }
        return command == null
                ? Outcome.refused("The command " + type.name() + " cannot be decoded: it is null")
                : action.apply(type, (Command<?>) command);
    }

    /**
     * Handles a command that this version cannot decode. A leader logs its refusal of commands that it cannot decode,
     * so this command was accepted, and may have been acknowledged. Format 1 of the log has no such refusals: there,
     * only bytes that are not CBOR are known to have been refused.
     */
    private Outcome undecodable(Invocation invocation, CodecException cause) {
        if (invocation.skipsLog()
                || !TypeCodec.isWellFormed(invocation.envelope().payload())) {
            return Outcome.refused("The command " + cause.getMessage());
        }
        throw new ReplicaFatalError(
                "This version of the service cannot read the logged command " + invocation.id()
                        + ", which may have been acknowledged."
                        + " Start a version that can, and stop it cleanly before you go on. " + cause.getMessage(),
                cause);
    }

    private Outcome run(CommandType type, Transaction transaction, Supplier<@Nullable Object> handler) {
        machine.transaction.set(transaction);
        try {
            Object result = handler.get();
            return Outcome.done(transaction.finish(type, result));
        } catch (Exception e) {
            return transaction.abort(e);
        } finally {
            machine.transaction.set(null);
        }
    }

    static ReplicaFatalError missingTypeError(String what, String name) {
        return new ReplicaFatalError(
                "This replica's version of the service lacks the " + what + " " + MessageText.quote(name)
                        + "; upgrade it.",
                null);
    }
}
