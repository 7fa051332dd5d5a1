package dev.rookery.internal.codec;

import dev.rookery.BrokenRuleException;
import dev.rookery.CommandFailedException;
import dev.rookery.FailsWith;
import dev.rookery.Independent;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.protocol.Failure;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The exceptions that a command's {@link FailsWith} names. No other class is ever made for a caller. Immutable. */
public final class DeclaredExceptions {
    /** A failure's body counts against no budget for results. */
    private static final int MAX_FIELDS_BYTES = 16 << 10;

    private final SortedMap<String, ExceptionCodec> byName = new TreeMap<>();

    /** An {@link IllegalArgumentException} says what is wrong with the declaration. */
    DeclaredExceptions(Class<?> command) {
        FailsWith annotation = command.getAnnotation(FailsWith.class);
        if (annotation == null) {
            return;
        } else if (Independent.class.isAssignableFrom(command)) {
            throw new IllegalArgumentException(
                    command.getName() + " is Independent, so its steps fail one by one; remove its @FailsWith.");
        }
        for (Class<?> declared : annotation.value()) {
            for (Class<?> type : Instantiator.concrete(declared)) {
                ExceptionCodec codec = new ExceptionCodec(type.asSubclass(Exception.class));
                ExceptionCodec other = byName.put(codec.name(), codec);
                if (other != null && other.type() != type) {
                    throw new IllegalArgumentException(other.type().getName() + " and " + type.getName()
                            + " have the same wire name; give one a @WireName.");
                }
            }
        }
    }

    public Collection<ExceptionCodec> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    public List<TypeCodec> fieldCodecs() {
        return all().stream().flatMap(codec -> codec.fieldCodecs().stream()).toList();
    }

    /** The codec of the exception's class, or of the nearest of its superclasses that is declared; null if none is. */
    public @Nullable ExceptionCodec codecOf(Throwable thrown) {
        return all().stream()
                .filter(codec -> codec.type().isInstance(thrown))
                .reduce((one, other) -> one.type().isAssignableFrom(other.type()) ? other : one)
                .orElse(null);
    }

    /** Adds a declared exception's fields to its failure. Fields that cannot be sent break a rule, as such a result does. */
    Failure withFields(Failure failure, Exception thrown) {
        ExceptionCodec codec = codecOf(thrown);
        // The failure has another class if the library has thrown the exception, for a broken rule.
        if (codec == null || !failure.exceptionClass().equals(thrown.getClass().getName())) {
            return failure;
        }
        String problem;
        try {
            ByteSlice fields = codec.encode(thrown);
            if (fields.length() <= MAX_FIELDS_BYTES) {
                return failure.withFields(codec.name(), fields);
            }
            problem = "they take " + fields.length() + " bytes, over the limit of " + MAX_FIELDS_BYTES + ".";
        } catch (CodecException e) {
            problem = e.getMessage();
        }
        return Failure.of(
                BrokenRuleException.class,
                new IllegalStateException("The fields of " + codec.name() + " cannot be sent: " + problem),
                failure.location());
    }

    /** What the caller gets. Its cause is the declared exception, if this release has that class and reads its fields. */
    CommandFailedException exceptionOf(Failure failure) {
        CommandFailedException failed = CommandType.exceptionOf(failure);
        ExceptionCodec codec = byName.get(failure.declaredAs());
        if (codec != null) {
            try {
                Exception cause = codec.decode(failure.message(), failure.fields());
                cause.setStackTrace(failed.getStackTrace());
                failed.initCause(cause);
            } catch (CodecException e) {
                // The command is known to have failed, so its outcome must not become unknown.
                failed.addSuppressed(e);
            }
        }
        return failed;
    }
}
