package dev.rookery.internal.execution;

import dev.rookery.Command;
import dev.rookery.Keys;
import dev.rookery.ListKeys;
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
import dev.rookery.internal.schema.SchemaComparison;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.schema.StoredDataCheck;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes commands, runs them on a user's {@link StateMachine}, and encodes their results. Thread-safe. */
public final class CommandExecutor {

    private final StateMachineBase machine;
    private final TypeRegistry declarations;
    private final ObjectCodec objects;
    private final SizeLimits limits;
    private final PartitioningOracle oracle;
    private final Set<String> skipped;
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
        this.skipped = skipped;
        this.machine = machine;
        this.declarations = machine.declarations;
        this.objects = new ObjectCodec(declarations);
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

    /** Whether the operator has told every replica to skip the command with this id. */
    public boolean isSkipped(long command) {
        return !skipped.isEmpty() && skipped.contains(HexFormat.of().toHexDigits(command));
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

    /** Why this version cannot follow one with the stored schema, whatever the objects are. */
    public List<String> schemaProblems(ServiceSchema stored) {
        return SchemaComparison.of(stored, schema).refusals();
    }

    /** Whether {@link #schemaProblems(ServiceSchema, ObjectReader)} has to read the store. */
    public boolean schemaNeedsScan(ServiceSchema stored) {
        return SchemaComparison.of(stored, schema).needsDataCheck() || schema.migratesObjectsOf(stored);
    }

    /** Why this version cannot take over these objects. Nothing may write them meanwhile. It may wait for the disk. */
    public List<String> schemaProblems(ServiceSchema stored, ObjectReader store) {
        SchemaComparison comparison = SchemaComparison.of(stored, schema);
        if (!comparison.refusals().isEmpty()) {
            return comparison.refusals();
        }
        StoredDataCheck check = new StoredDataCheck(comparison, objects::requireReadable);
        check.visitAll(store);
        return check.refusals().isEmpty() && schema.migratesObjectsOf(stored)
                ? RowMigrationScan.problems(this, store)
                : check.refusals();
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
            ObjectReader store,
            Supplier<TransactionView> views) {
        return interceptor == null
                ? runSteps(invocation, share, held, store, views)
                : interceptor.run(invocation, views, others -> runSteps(invocation, share, held, store, others));
    }

    /** An earlier release may have set the timer, so a constructor or a migration of this one may reject its command. */
    private Outcome executeForTimer(Invocation command, TransactionView view, Predicate<Footprint> grantable) {
        Envelope stored = command.envelope();
        if (whyUndecodable(stored) == null) {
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
        return withCommand(invocation, (type, command) -> {
            if (view instanceof GrowthGuard guard && runsWhenFull(command)) {
                guard.waive();
            }
            return run(
                    type,
                    new Transaction(this, invocation, limitGuesses(view, command), key -> true, grantable),
                    () -> machine.executeCommand(command));
        });
    }

    private Outcome runSteps(
            Invocation invocation,
            Predicate<String> share,
            Predicate<String> held,
            ObjectReader store,
            Supplier<TransactionView> views) {
        return withCommand(invocation, (type, command) -> {
            if (invocation.mayGrowFullStore() && !runsWhenFull(command)) {
                // No destination knows what the others' steps write, and the command must not take effect in part.
                return GrowthGuard.refusal(invocation);
            }
            List<Outcome.Part> parts = new ArrayList<>();
            if (type.executionKind() == CommandType.ExecutionKind.PER_PARTITION) {
                Transaction transaction = new Transaction(this, invocation, views.get(), held, more -> false);
                Keys keys = (first, limit) -> transaction.keys(store, first, limit, share);
                parts.add(new Outcome.Part("", run(type, transaction, () -> declarations.step(command, keys))));
            } else {
                for (Invocation step : invocation.steps(share)) {
                    String key = step.envelope().footprint().key(0);
                    parts.add(new Outcome.Part(
                            key,
                            run(
                                    type,
                                    new Transaction(
                                            this, step, limitGuesses(views.get(), command), held, more -> false),
                                    () -> declarations.step(command, key))));
                }
            }
            return parts.stream().anyMatch(part -> part.outcome().equals(Transaction.NEEDS_THE_LOG))
                    ? Transaction.NEEDS_THE_LOG
                    : Outcome.of(parts, maxValueBytes());
        });
    }

    public ObjectCodec objects() {
        return objects;
    }

    /** Why this version cannot decode a client's command of a type that it knows, or null. */
    public @Nullable String whyUndecodable(Envelope command) {
        return whyUndecodable(command, TypeCodec::decodeUnlogged);
    }

    /** As {@link #whyUndecodable(Envelope)}, with an answer that is the same at every replica. */
    public @Nullable String whyUndecodableAnywhere(Envelope command) {
        return whyUndecodable(command, TypeCodec::decode);
    }

    private @Nullable String whyUndecodable(
            Envelope command, BiFunction<TypeCodec, ByteSlice, @Nullable Object> decoder) {
        if (command.runsNoHandler()) {
            return null;
        }
        CommandType type = declarations.knownCommand(command.type());
        try {
            return decoder.apply(type.command(), command.payload()) == null
                    ? type.name() + " cannot be decoded: it is null"
                    : null;
        } catch (CodecException e) {
            return e.getMessage();
        }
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

    TypeRegistry declared() {
        return declarations;
    }

    private static TransactionView limitGuesses(TransactionView view, Command<?> command) {
        LookaheadControl lookahead = view.lookahead();
        if (lookahead != null && !runsOnGuesses(command)) {
            lookahead.forbidGuesses();
        }
        return view;
    }

    private static boolean runsOnGuesses(Command<?> command) {
        try {
            return command.runsOnGuesses();
        } catch (RuntimeException sameAtEveryReplica) {
            return false;
        }
    }

    private static boolean runsWhenFull(Command<?> command) {
        try {
            return command.runsWhenFull();
        } catch (RuntimeException sameAtEveryReplica) {
            return false;
        }
    }

    private Outcome withCommand(Invocation invocation, BiFunction<CommandType, Command<?>, Outcome> action) {
        if (isSkipped(invocation.seed())) {
            return Outcome.refused("The command was skipped at the operator's request.");
        }
        CommandType type = declarations.knownCommand(invocation.envelope().type());
        Object command;
        try {
            ByteSlice payload = invocation.envelope().payload();
            command = invocation.skipsLog()
                    ? type.command().decodeUnlogged(payload)
                    : type.command().decode(payload);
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

    /** Runs code that is no declared command as a handler, and ignores its result. For the test kit. */
    public Outcome executeCode(Invocation invocation, TransactionView view, Runnable code) {
        return run(CommandType.of(ListKeys.class), new Transaction(this, invocation, view, key -> true, more -> false), () -> {
            code.run();
            return null;
        });
    }

    private Outcome run(CommandType type, Transaction transaction, Supplier<@Nullable Object> handler) {
        machine.transaction.set(transaction);
        try {
            Object result = handler.get();
            return Outcome.done(transaction.finish(type, result));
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
