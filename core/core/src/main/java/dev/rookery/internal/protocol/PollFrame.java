package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import java.util.List;

/** The frames with which the replicas of a partition poll each other. */
public sealed interface PollFrame extends Frame {
    int ASK_TAG = 16;
    int REPORT_TAG = 17;

    /** The limit for one frame. Further commands wait for a later poll. */
    int MAX_COMMANDS = 128;

    /** A logged command: its id, which is the same at all its partitions, and its sequence number in this partition. */
    record CommandId(long id, long sequenceNumber) {
        void write(Encoder out) {
            out.number(id).number(sequenceNumber);
        }

        static CommandId read(Decoder in) {
            return new CommandId(in.number(), in.number());
        }
    }

    /** How far a replica is with a command. The order is part of the wire format. */
    enum State {
        PENDING,
        /** The command has not run to its end, and will not until the log decides about it. */
        HELD,
        FINISHED,
        /** The command is pending, and the replica reads no more of its log until it has a peer's snapshot. */
        RESTORING,
        /** The command's last run ended without an error, and it waits for another partition. */
        WAITING,
        /**
         * A standby has finished the command, and has shown it to nobody. An abort only costs that replica a repair.
         */
        UNCONFIRMED
    }

    /** How near a replica is to running the partition's commands with its own build. The order is part of the wire format. */
    enum Readiness {
        /** The replica is being restored, its state is not confirmed, or its build cannot read what is stored. */
        UNABLE,
        STOPPING,
        FOLLOWING,
        /** A standby checks the drained partition's objects against its build. */
        SCANNING,
        /** A standby will activate its build as soon as it leads. */
        READY;

        public boolean canTakeOver() {
            return this != UNABLE && this != STOPPING;
        }
    }

    /**
     * A replica's place in the partition's releases.
     *
     * @param hasCaughtUp whether its copy of the state has once been as far as the leader's
     * @param leads whether the log, as far as the replica has read it, names it as the leader
     */
    record Standing(long release, Readiness readiness, boolean hasCaughtUp, long finishedCommands, boolean leads) {
        @SuppressWarnings("EnumOrdinal") // The order is fixed by the format.
        void write(Encoder out) {
            out.number(release)
                    .number(readiness.ordinal())
                    .flag(hasCaughtUp)
                    .number(finishedCommands)
                    .flag(leads);
        }

        static Standing read(Decoder in) {
            Readiness[] values = Readiness.values();
            return new Standing(in.number(), values[in.upTo(values.length - 1)], in.flag(), in.number(), in.flag());
        }
    }

    /** If {@code hasNews} is set, the receiver should poll the sender now. */
    record Ask(boolean requestsPoll, List<CommandId> commands) implements PollFrame {
        @Override
        public void write(Encoder out) {
            out.number(ASK_TAG).flag(requestsPoll).list(commands, CommandId::write);
        }

        static Ask read(Decoder in) {
            return new Ask(in.flag(), in.list(MAX_COMMANDS, CommandId::read));
        }
    }

    /**
     * The answer to an {@link Ask}.
     *
     * @param instance names the replica's copy of the state; a restart or a restore makes another
     * @param build the build of the service that the replica runs
     * @param readTicket other than 0 if the replica wants to serve reads or a backup as a follower
     * @param full whether the replica's own heap or disk has reached its limit
     * @param confirmed whether its state is loaded, and agrees with the digests that it has read from the log
     * @param states one for each command that was asked about
     * @param held the commands that wait there for the log's decision
     */
    record Report(
            long instance,
            long build,
            long wallMillis,
            long readTicket,
            boolean full,
            boolean confirmed,
            List<State> states,
            List<CommandId> held,
            Standing standing)
            implements PollFrame {
        @Override
        @SuppressWarnings("EnumOrdinal") // The order is fixed by the format.
        public void write(Encoder out) {
            out.number(REPORT_TAG)
                    .number(instance)
                    .number(build)
                    .number(wallMillis)
                    .number(readTicket)
                    .flag(full)
                    .flag(confirmed)
                    .list(states, (state, to) -> to.number(state.ordinal()))
                    .list(held, CommandId::write);
            standing.write(out);
        }

        static Report read(Decoder in) {
            State[] states = State.values();
            return new Report(
                    in.number(),
                    in.number(),
                    in.number(),
                    in.number(),
                    in.flag(),
                    in.flag(),
                    in.list(MAX_COMMANDS, from -> states[from.upTo(states.length - 1)]),
                    in.list(MAX_COMMANDS, CommandId::read),
                    Standing.read(in));
        }
    }
}
