package dev.rookery.internal.multipartition.message;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.release.ActiveBuild;

/**
 * What a partition's log says about the partition when it votes on a command. All destinations learn all votes, so they
 * treat the command alike.
 *
 * @param full whether the voter's store is full
 * @param build the voter's {@linkplain ActiveBuild#idForNewCommands build for new commands}
 */
public record VoterState(boolean full, long build, OracleVote oracle) {
    /** Stands for a vote of the first release, which said nothing about the voter. */
    public static final VoterState FIRST_RELEASE = new VoterState(false, ActiveBuild.NONE, OracleVote.NONE);

    public void write(Encoder out) {
        oracle.write(out.flag(full).number(build));
    }

    public static VoterState read(Decoder in) {
        return new VoterState(in.flag(), in.number(), OracleVote.read(in));
    }
}
