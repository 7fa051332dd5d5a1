package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JavaType;
import dev.rookery.Audit;
import dev.rookery.BrokenRuleException;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.DataDependent;
import dev.rookery.Independent;
import dev.rookery.NotRunException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.RookeryException;
import dev.rookery.StepFailedException;
import dev.rookery.StoreFullException;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one class of command is encoded and run.
 *
 * @param result the codec of the result; for an independent command or an audit, that of a partial result
 */
public record CommandType(
        TypeCodec command,
        TypeCodec result,
        ExecutionKind executionKind,
        boolean isDataDependent,
        DeclaredExceptions exceptions) {
    /** How a command runs. */
    public enum ExecutionKind {
        ATOMIC,
        /** An {@link Independent} command. */
        PER_KEY,
        /** An {@link Audit}. */
        PER_PARTITION
    }

    public static final int MAX_NAME_CHARS = 200;

    private static final ClassValue<CommandType> KNOWN = new ClassValue<>() {
        @Override
        protected CommandType computeValue(Class<?> type) {
            return inspect(type);
        }
    };

    /** An {@link IllegalArgumentException} says why the class cannot be a command. */
    public static CommandType of(Class<?> type) {
        return KNOWN.get(type);
    }

    /**
     * The codec of what a caller gets from a command of this class. For an independent command or an audit that is what
     * {@code combine} returns, which a cluster never encodes; an {@link IllegalArgumentException} says why it cannot be.
     */
    public static TypeCodec combinedResult(Class<?> type) {
        return of(type).executionKind() == ExecutionKind.ATOMIC
                ? of(type).result()
                : new TypeCodec(
                        CodecBuilder.resolve(type).findTypeParameters(Command.class)[0],
                        Use.RESULT,
                        "The result of " + type.getSimpleName());
    }

    public String name() {
        return command.name();
    }

    public Envelope envelope(Command<?> value) {
        return new Envelope(name(), requireNonNull(value.footprint(), "its footprint is null"), command.encode(value))
                .withMayBeExclusive(!(value instanceof DataDependent<?> dependent) || dependent.runsAloneIfContended());
    }

    /** Decodes the result of a command of this class, or throws the {@link RookeryException} that its caller gets. */
    @SuppressWarnings({"unchecked", "NullAway"}) // The codec was made for the command's own types.
    public <R extends @Nullable Object> R resultOf(Command<R> sent, Outcome outcome) {
        try {
            if (outcome.kind() != Outcome.Kind.PARTS) {
                return (R) valueOf(outcome);
            }
            if (sent instanceof Audit<?, R> audit) {
                List<@Nullable Object> values = new ArrayList<>();
                outcome.parts().forEach(part -> values.add(valueOf(part.outcome())));
                return combine((Audit<Object, R>) audit, values);
            }
            if (sent instanceof Independent<?, R> independent) {
                return combine((Independent<Object, R>) independent, stepValues(outcome));
            }
            throw new MalformedException("the service runs it as an independent command or an audit");
        } catch (CodecException | MalformedException e) {
            throw new OutcomeUnknownException("The answer to " + name() + " cannot be read: " + e.getMessage());
        }
    }

    @SuppressWarnings("NullAway") // A step's result may be null.
    private <R extends @Nullable Object> R combine(
            Independent<Object, R> sent, SortedMap<String, @Nullable Object> values) {
        try {
            return sent.combine(values);
        } catch (RuntimeException e) {
            OutcomeUnknownException ran =
                    new OutcomeUnknownException("The steps of " + name() + " took effect, but combine failed: " + e);
            ran.initCause(e);
            throw ran;
        }
    }

    @SuppressWarnings("NullAway") // A fold's result may be null.
    private static <R extends @Nullable Object> R combine(Audit<Object, R> sent, List<@Nullable Object> values) {
        try {
            return sent.combine(values);
        } catch (RuntimeException e) {
            CommandFailedException failed = exceptionOf(Failure.of(e.getClass(), e, null));
            failed.initCause(e);
            throw failed;
        }
    }

    /**
     * The failure as a caller needs it. Of a step it gets only the reason. A step's failure thus has the bytes that the first
     * release logged at the coordinator, which a recovery compares with its replay.
     */
    public Failure failureToSend(Failure failure, Exception thrown) {
        return executionKind == ExecutionKind.PER_KEY
                ? failure.withoutSuperclasses()
                : exceptions.withFields(failure, thrown);
    }

    public static CommandFailedException exceptionOf(Failure failure) {
        CommandFailedException failed = failure.exceptionClass().equals(BrokenRuleException.class.getName())
                ? new BrokenRuleException(failure.message())
                : failure.exceptionClass().equals(StoreFullException.class.getName())
                        ? new StoreFullException(failure.message())
                        : new CommandFailedException(
                                failure.exceptionClass(), failure.superclasses(), failure.message());
        failed.setStackTrace(Stream.concat(Stream.ofNullable(failure.location()), Stream.of(failed.getStackTrace()))
                .toArray(StackTraceElement[]::new));
        return failed;
    }

    private @Nullable Object valueOf(Outcome outcome) {
        return switch (outcome.kind()) {
            case DONE -> result.decode(outcome.body());
            case FAILED -> throw exceptions.exceptionOf(Failure.read(outcome.body()));
            default -> throw new NotRunException(outcome.reason());
        };
    }

    private SortedMap<String, @Nullable Object> stepValues(Outcome outcome) {
        SortedMap<String, @Nullable Object> values = new TreeMap<>();
        SortedMap<String, String> reasons = new TreeMap<>();
        for (Outcome.Part part : outcome.parts()) {
            if (part.outcome().kind() == Outcome.Kind.DONE) {
                values.put(part.key(), valueOf(part.outcome()));
            } else {
                reasons.put(part.key(), part.outcome().reason());
            }
        }
        if (!reasons.isEmpty()) {
            throw new StepFailedException(reasons);
        }
        return values;
    }

    private static CommandType inspect(Class<?> type) {
        JavaType command = CodecBuilder.resolve(type);
        List<Class<?>> kinds = Stream.<Class<?>>of(Independent.class, Audit.class, DataDependent.class)
                .filter(kind -> kind.isAssignableFrom(type))
                .toList();
        if (kinds.size() > 1) {
            throw new IllegalArgumentException(
                    type.getName() + " can be only one of Independent, Audit and DataDependent.");
        }
        Class<?> kind = kinds.isEmpty() ? Command.class : kinds.get(0);
        JavaType[] parameters = command.findTypeParameters(kind);
        if (type.isAnonymousClass() || type.isSynthetic() || parameters.length == 0) {
            throw new IllegalArgumentException(
                    type.getName() + " cannot be a command; declare a record that implements Command<ResultType>.");
        }
        ExecutionKind way = kind == Independent.class
                ? ExecutionKind.PER_KEY
                : kind == Audit.class ? ExecutionKind.PER_PARTITION : ExecutionKind.ATOMIC;
        CommandType inspected = new CommandType(
                new TypeCodec(command, Use.COMMAND, type.getSimpleName()),
                new TypeCodec(parameters[0], Use.RESULT, "The result of " + type.getSimpleName()),
                way,
                kind == DataDependent.class,
                new DeclaredExceptions(type));
        if (inspected.name().length() > MAX_NAME_CHARS) {
            throw new IllegalArgumentException(
                    type.getName() + " has a wire name of over " + MAX_NAME_CHARS + " characters; shorten it.");
        }
        return inspected;
    }
}
