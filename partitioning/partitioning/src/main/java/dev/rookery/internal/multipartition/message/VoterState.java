package dev.rookery.internal.multipartition.message;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.schema.ServiceSchema;

/**
 * What a partition's log says about the partition when it votes on a command. All destinations learn all votes, so they
 * treat the command alike.
 *
 * @param full whether the voter's store is full
 * @param build the voter's {@linkplain ActiveBuild#idForNewCommands build for new commands}
 * @param schema what the voter stores under that build. In a message it is empty unless it is new to the receiver.
 */
public record VoterState(boolean full, long build, ServiceSchema schema, OracleVote oracle) {
    /** Stands for a vote of the first release, which said nothing about the voter. */
    public static final VoterState FIRST_RELEASE =
            new VoterState(false, ActiveBuild.NONE, ServiceSchema.EMPTY, OracleVote.NONE);

    /** The state of a partition whose log says this now. */
    public static VoterState of(boolean full, ActiveBuild active, OracleVote oracle) {
        return new VoterState(
                full, active.idForNewCommands(), active.isSuspended() ? ServiceSchema.EMPTY : active.schema(), oracle);
    }

    /** Whether the voter's log names a build, and the vote is not a suspended one. A partition also votes so on a series whose calls it lacks. */
    public boolean hasBuild() {
        return build != ActiveBuild.NONE && build != ActiveBuild.SUSPENDED;
    }

    public VoterState withSchema(ServiceSchema other) {
        return new VoterState(full, build, other, oracle);
    }

    public void write(Encoder out) {
        oracle.write(out.flag(full)
                .number(build)
                .bytes(schema.equals(ServiceSchema.EMPTY) ? ByteSlice.EMPTY : schema.toBytes()));
    }

    public static VoterState read(Decoder in) {
        return new VoterState(in.flag(), in.number(), schemaOf(in.bytes()), OracleVote.read(in));
    }

    private static ServiceSchema schemaOf(ByteSlice bytes) {
        return bytes.length() == 0 ? ServiceSchema.EMPTY : ServiceSchema.fromBytes(bytes);
    }
}
