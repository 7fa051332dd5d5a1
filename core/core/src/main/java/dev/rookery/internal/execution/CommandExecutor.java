package dev.rookery.internal.execution;

import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.codehash.CodeHash;
import dev.rookery.internal.codehash.SettingDigests;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the handlers of a user's {@link StateMachine}, each as a transaction, and encodes their results. Thread-safe. */
public final class CommandExecutor {

    private final StateMachineBase machine;
    private final TypeRegistry declarations;
    private final ObjectCodec objects;
    private final SizeLimits limits;
    private final PartitioningOracle oracle;
    private final CommandDecoder decoder;
    private final StepExecutor steps = new StepExecutor(this);
    private final ServiceSchema schema;
    private final CodeHash.Build build;
    private @Nullable CommandInterceptor interceptor;

    public CommandExecutor(StateMachineBase machine, SizeLimits limits) {
        this(machine, limits, Set.of());
    }

    /**
     * @param skipped the {@linkplain Invocation#id ids} of logged commands that the operator has told every replica to
     *     skip
     */
    public CommandExecutor(StateMachineBase machine, SizeLimits limits, Set<String> skipped) {

        this.machine = machine;
        this.declarations = machine.declarations;
        this.objects = new ObjectCodec(declarations);
        this.decoder = new CommandDecoder(declarations, skipped);
        this.limits = limits;
        this.oracle = machine.oracle();
        declarations.freeze(machine.getClass());
        this.schema = declarations.schema(machine.getClass());
        List<Object> code = declarations.declaredCode();
        code.add(oracle);
        this.build = CodeHash.buildOf(machine, Hashes.of(machine.serviceVersion(), schema.fingerprint()), code);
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

    /** Call before the executor's first use, and only if one thread makes all calls. */
    public void intercept(CommandInterceptor next) {
        interceptor = next;
        objects.interceptor = next;
    }

    /** Whether a client may send a command of this type. */
    public boolean knows(String commandType) {
        return declarations.command(commandType) != null
                || SystemCommand.runsNoHandler(SystemCommand.named(commandType));
    }

    /** What this version of the service reads and writes. */
    public ServiceSchema serviceSchema() {
        return schema;
    }

    public SchemaCompatibility compatibility() {
        return new SchemaCompatibility(this);
    }

    /**
     * The hash that names this release of the service: its {@code serviceVersion()}, its schema, its
     * {@linkplain CodeHash code} and its settings. It is positive.
     */
    public long build() {
        return build.id();
    }

    public SettingDigests settings() {
        return build.settings();
    }

    public CommandType.ExecutionKind executionKind(Envelope command) {
        return command.system() != null
                ? CommandType.ExecutionKind.ATOMIC
                : declarations.knownCommand(command.type()).executionKind();
    }

    /** Whether the command is one that this build declares as independent, or as an audit. */
    public boolean runsInSteps(Envelope command) {
        CommandType type = command.system() == null ? declarations.command(command.type()) : null;
        return type != null && type.executionKind() != CommandType.ExecutionKind.ATOMIC;
    }

    /** Runs an atomic command. Unless the command succeeds, its changes to the view are undone. */
    public Outcome execute(Invocation invocation, TransactionView view) {
        return execute(invocation, view, more -> false);
    }

    /**
     * Runs an atomic command that may be exclusive.
     *
     * @param grantable the keys that the handler gets as soon as it needs them; any others end the run
     */
    public Outcome execute(Invocation invocation, TransactionView view, Predicate<Footprint> grantable) {
        SystemCommand system = invocation.envelope().system();
        if (system == null) {
            return interceptor == null
                    ? runAtomic(invocation, view, grantable)
                    : interceptor.run(invocation, () -> view, views -> runAtomic(invocation, views.get(), grantable));
        } else if (system == SystemCommand.Timer.FIRE) {
            return TimerFiring.run(limits, invocation, view, command -> executeForTimer(command, view, grantable));
        }
        if (system == BackupCommandType.LOAD && invocation.mayGrowFullStore()) {
            return GrowthGuard.refusal(invocation);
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

    /** The failure that a client gets for an {@link Error} that a handler threw. */
    public static Failure failureOf(Error error) {
        return Failure.of(error.getClass(), error, UserStackFrame.sourceLocationOf(error));
    }

    /** An earlier release may have set the timer, so a constructor or a migration of this one may reject its command. */
    private Outcome executeForTimer(Invocation command, TransactionView view, Predicate<Footprint> grantable) {
        Envelope stored = command.envelope();
        if (decoder.whyUndecodable(stored) == null) {
            return execute(command, view, grantable);
        }
        Envelope current;
        try {
            // Unlike in a client's command, an unknown field is known not to be a renamed one.
            current = new Envelope(stored.type(), stored.footprint(), objects.recode(stored, EncodingOrigin.PEER));
        } catch (CodecException e) {
            return Outcome.failed(new IllegalStateException(e.getMessage()));
        }
        return execute(
                new Invocation(current, command.nowMillis(), command.seed(), Invocation.NO_CALLER), view, grantable);
    }

    private Outcome runAtomic(Invocation invocation, TransactionView view, Predicate<Footprint> grantable) {
        return decoder.withCommand(invocation, (type, command) -> {
            if (view instanceof GrowthGuard guard && CommandOptions.runsWhenFull(command)) {
                guard.waive();
            }
            return run(
                    type.result(),
                    new Transaction(
                            this, invocation, CommandOptions.limitGuesses(view, command), key -> true, grantable),
                    () -> machine.executeCommand(command));
        });
    }

    public StepExecutor steps() {
        return steps;
    }

    public CommandDecoder decoder() {
        return decoder;
    }

    public ObjectCodec objects() {
        return objects;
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
        requirePlaceable(command.footprint());
        return command;
    }

    /** Throws what the oracle throws for one of the keys. */
    void requirePlaceable(Footprint footprint) {
        for (Footprint.Entry entry : footprint.entries()) {
            oracle.isEverywhere(entry.key());
            oracle.slot(entry.key());
        }
    }

    @Nullable
    CommandInterceptor interceptor() {
        return interceptor;
    }

    TypeRegistry declared() {
        return declarations;
    }

    /** Runs code that is no declared command as a handler without a result. For the test kit. */
    public Outcome executeCode(Invocation invocation, TransactionView view, Runnable code) {
        return run(TypeCodec.noResult(), new Transaction(this, invocation, view, key -> true, more -> false), () -> {
            code.run();
            return null;
        });
    }

    Outcome run(TypeCodec resultCodec, Transaction transaction, Supplier<@Nullable Object> handler) {
        machine.transaction.set(transaction);
        try {
            Object result = handler.get();
            return Outcome.done(transaction.finish(resultCodec, result));
        } catch (Exception e) {
            return transaction.abort(e);
        } catch (Error e) {
            return transaction.abortIfFailed(e);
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
