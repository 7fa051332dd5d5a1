package dev.rookery.internal.execution;

import dev.rookery.Command;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Decodes commands, and decides what becomes of one that cannot be decoded or is to be skipped. Thread-safe. */
public final class CommandDecoder {
    private final TypeRegistry declarations;
    private final Set<String> skipped;

    CommandDecoder(TypeRegistry declarations, Set<String> skipped) {
        this.declarations = declarations;
        this.skipped = skipped;
    }

    /** Whether the operator has told every replica to skip the command with this id. */
    public boolean isSkipped(long command) {
        return !skipped.isEmpty() && skipped.contains(HexFormat.of().toHexDigits(command));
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

    /** Decodes the command and passes it to the action, unless the command is to be refused. */
    Outcome withCommand(Invocation invocation, BiFunction<CommandType, Command<?>, Outcome> action) {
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
}
