package dev.rookery.internal.codec;

import com.fasterxml.jackson.databind.JavaType;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.NotRunException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.RookeryException;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import org.jspecify.annotations.Nullable;

/** How one class of command and its result are encoded. */
public record CommandType(TypeCodec command, TypeCodec result) {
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

    public String name() {
        return command.name();
    }

    /** The result of a command of this class, or else the {@link RookeryException} that its caller gets. */
    @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"
    }) // The codec was made for the command's R.
    public <R extends @Nullable Object> R resultOf(Outcome outcome) {
        Decoder in = new Decoder(outcome.body());
        try {
            return switch (outcome.kind()) {
                case DONE -> (R) result.decode(outcome.body());
                case FAILED -> throw new CommandFailedException(in.text(), in.text());
                default -> throw new NotRunException(in.text());
            };
        } catch (CodecException | MalformedException e) {
            throw new OutcomeUnknownException("The answer to " + name() + " cannot be read: " + e.getMessage());
        }
    }

    private static CommandType inspect(Class<?> type) {
        JavaType command = Cbor.MAPPER.constructType(type);
        JavaType[] parameters = command.findTypeParameters(Command.class);
        if (type.isAnonymousClass() || type.isSynthetic() || parameters.length != 1) {
            throw new IllegalArgumentException(
                    type.getName() + " cannot be a command; declare a record that implements Command<ResultType>.");
        }
        TypeCheck.check(command, TypeCheck.Use.COMMAND);
        TypeCheck.check(parameters[0], TypeCheck.Use.RESULT, "The result of " + type.getSimpleName());
        CommandType inspected = new CommandType(new TypeCodec(command), new TypeCodec(parameters[0]));
        if (inspected.name().length() > MAX_NAME_CHARS) {
            throw new IllegalArgumentException(
                    type.getName() + " has a wire name of over " + MAX_NAME_CHARS + " characters; shorten it.");
        }
        return inspected;
    }
}
