package dev.rookery.internal.log;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.codehash.SettingDigests;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.read.ReadGrant;
import dev.rookery.internal.transport.PeerIdentity;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One record of a {@link Batch}. Applying a record twice is harmless. Each encoding starts with a tag. */
public sealed interface LogRecord {
    /** The approximate encoded size, in bytes. */
    default int size() {
        return 24;
    }

    void write(Encoder out);

    static LogRecord read(Decoder in) {
        int tag = in.integer();
        return switch (tag) {
            case 1 -> new Attach(in.number(), in.number(), PeerIdentity.read(in));
            case 2 -> new Submit(in.number(), in.number(), readBits(in), new BitSet(0), RequestBatch.read(in));
            case 3 -> new Detach(in.number());
            case 4 -> new PartitionMessages(in.integer(), in.bytes());
            case 5 -> new Cancel(in.number(), in.number());
            case 6 -> new Fire(in.number(), in.bytes());
            case 7 -> new Submit(in.number(), in.number(), readBits(in), readBits(in), RequestBatch.read(in));
            case 8 -> new Lead(in.integer(), in.number());
            case 9 -> new Grant(in.integer(), in.number(), in.number());
            case 10 -> new Rewind(in.number());
            case 11 -> new Introduction(in.integer(), in.number(), in.flag());
            case 12 -> new IntroductionAnswer(in.integer(), in.flag());
            case 13 -> new Confirm();
            case 14 -> new Retry(in.number(), in.number());
            case 15 ->
                new Abort(
                        new PollFrame.CommandId(in.number(), in.number()),
                        in.flag(),
                        in.list(Decoder::number),
                        readBits(in),
                        Failure.read(in.bytes()));
            case 16 -> new StoreFull(in.flag());
            case 17 -> new Activate(in.number(), in.number(), in.bytes(), SettingDigests.read(in), in.flag());
            case 18 -> new Suspend(in.number());
            case 19 -> new LogEffects(in.number(), in.flag());
            case 20 -> new Effects(in.number(), in.number(), in.integer(), in.integer(), in.bytes());
            case 21 -> new EffectsGap(in.number());
            case 23 -> new Digests(in.number(), in.bytes());
            case 24 -> new ScanState(in.number());
            case 25 -> new StateDigest(in.number(), in.number(), in.number());
            case 26 -> new AcceptResults(in.number(), in.number());
            case 27 -> new Slots(in.bytes());
            case 28 -> new SettingsShared(in.number());
            case 40 -> new SetExclusive(in.flag(), readBits(in));
            case 41 ->
                new Rerun(
                        in.number(),
                        in.number(),
                        in.number(),
                        in.number(),
                        in.flag(),
                        in.flag(),
                        in.text(),
                        in.bytes());
            default -> throw new MalformedException("unknown log record " + tag);
        };
    }

    private static BitSet readBits(Decoder in) {
        return BitSet.valueOf(in.bytes().toArray());
    }

    /** A record about the service's builds. One that names a release counts only during that release. */
    sealed interface OfRelease extends LogRecord {}

    /**
     * Makes a build the active one, ends a suspension, and begins the next release.
     *
     * @param schema that of the build's code; empty if the build is active already
     */
    record Activate(long release, long build, ByteSlice schema, SettingDigests settings, boolean sharesSettings)
            implements OfRelease {
        @Override
        public int size() {
            return 32 + schema.length() + settings.size();
        }

        @Override
        public void write(Encoder out) {
            out.number(17).number(release).number(build).bytes(schema);
            settings.write(out);
            out.flag(sharesSettings);
        }
    }

    /** Says that a majority has the active build's settings, if that was not yet known at its activation. */
    record SettingsShared(long release) implements OfRelease {
        @Override
        public void write(Encoder out) {
            out.number(28).number(release);
        }
    }

    /** From here to the next activation, new commands that run the service's code are answered as busy. */
    record Suspend(long release) implements OfRelease {
        @Override
        public void write(Encoder out) {
            out.number(18).number(release);
        }
    }

    /** Says whether the commands that are sequenced from here on have their {@link Effects} logged. */
    record LogEffects(long release, boolean enabled) implements OfRelease {
        @Override
        public void write(Encoder out) {
            out.number(19).number(release).flag(enabled);
        }
    }

    /**
     * What the active build did for one command, or a piece of that.
     *
     * @param source the instance that recorded it, if it has several pieces
     */
    record Effects(long sequenceNumber, long source, int offset, int totalBytes, ByteSlice bytes) implements OfRelease {
        @Override
        public int size() {
            return 32 + bytes.length();
        }

        @Override
        public void write(Encoder out) {
            out.number(20)
                    .number(sequenceNumber)
                    .number(source)
                    .number(offset)
                    .number(totalBytes)
                    .bytes(bytes);
        }
    }

    /** Says that no more {@link Effects} will come for the commands below that sequence number. */
    record EffectsGap(long sequenceBound) implements OfRelease {
        @Override
        public void write(Encoder out) {
            out.number(21).number(sequenceBound);
        }
    }

    /** Opens or renews a session. The token identifies the connection that waits at the leader, if there is one. */
    record Attach(long token, long session, PeerIdentity caller) implements LogRecord {
        @Override
        public void write(Encoder out) {
            caller.write(out.number(1).number(token).number(session));
        }
    }

    /**
     * A client's commands, with the results of the leader's checks.
     *
     * @param unknownTypes marks the types that the leader's version of the service lacks
     * @param shed marks the commands that are rejected as busy
     * @param unreadable marks the commands that the leader cannot decode
     * @param candidates what a leader knows of the commands before it batches them; it is not logged
     */
    record Submit(
            long session,
            long unknownTypes,
            BitSet shed,
            BitSet unreadable,
            RequestBatch requests,
            @Nullable PrecheckedCommands candidates)
            implements LogRecord {
        public Submit(long session, long unknownTypes, BitSet shed, BitSet unreadable, RequestBatch requests) {
            this(session, unknownTypes, shed, unreadable, requests, null);
        }

        public Submit(long session, long unknownTypes, RequestBatch requests) {
            this(session, unknownTypes, new BitSet(0), new BitSet(0), requests);
        }

        @Override
        public int size() {
            return 24 + requests.size();
        }

        @Override
        public void write(Encoder out) {
            out.number(unreadable.isEmpty() ? 2 : 7)
                    .number(session)
                    .number(unknownTypes)
                    .bytes(ByteSlice.of(shed.toByteArray()));
            requests.write(unreadable.isEmpty() ? out : out.bytes(ByteSlice.of(unreadable.toByteArray())));
        }
    }

    /** Overrides the exclusive mark that the client gave some commands of the next {@link Submit}. */
    record SetExclusive(boolean isExclusive, BitSet commands) implements LogRecord {
        /** The command with that index, as it is sequenced. */
        public Envelope applyTo(int index, Envelope command) {
            return commands.get(index) ? command.withExclusive(isExclusive) : command;
        }

        @Override
        public int size() {
            return 24 + commands.length() / Byte.SIZE;
        }

        @Override
        public void write(Encoder out) {
            out.number(40).flag(isExclusive).bytes(ByteSlice.of(commands.toByteArray()));
        }
    }

    /**
     * Runs a session's command again with a wider footprint, after a run that needed more keys. The new run's outcome
     * replaces that one's.
     *
     * @param missed the sequence number of that run
     * @param isOrdered whether the client is in ordered mode
     * @param shed whether the leader has no room for the run, so that the client must send the wider command
     */
    record Rerun(
            long session,
            long number,
            long missed,
            long seed,
            boolean isOrdered,
            boolean shed,
            String type,
            ByteSlice body)
            implements LogRecord {
        public Envelope command() {
            return Envelope.read(type, body);
        }

        public Rerun asShed() {
            return new Rerun(session, number, missed, seed, isOrdered, true, type, body);
        }

        @Override
        public int size() {
            return 48 + 3 * type.length() + body.length();
        }

        @Override
        public void write(Encoder out) {
            out.number(41).number(session).number(number).number(missed).number(seed);
            out.flag(isOrdered).flag(shed).text(type).bytes(body);
        }
    }

    record Detach(long session) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(3).number(session);
        }
    }

    /** Messages from another partition. */
    record PartitionMessages(int from, ByteSlice messages) implements LogRecord {
        @Override
        public int size() {
            return 24 + messages.length();
        }

        @Override
        public void write(Encoder out) {
            out.number(4).number(from).bytes(messages);
        }
    }

    record Cancel(long session, long subscription) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(5).number(session).number(subscription);
        }
    }

    /** The body of a command that fires a timer. The token lets the leader match the outcome to the timer. */
    record Fire(long token, ByteSlice body) implements LogRecord {
        @Override
        public int size() {
            return 24 + body.length();
        }

        @Override
        public void write(Encoder out) {
            out.number(6).number(token).bytes(body);
        }
    }

    /** The first record of a leader. See {@link ServingHistory}. */
    record Lead(int replica, long instance) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(8).number(replica).number(instance);
        }
    }

    /** A record that says what the leader's state is. It counts only while the log names its instance as the leader. */
    sealed interface OfDigests extends LogRecord {
        long instance();
    }

    /** The digests of what some earlier commands did at the leader. */
    record Digests(long instance, ByteSlice pages) implements OfDigests {
        @Override
        public int size() {
            return 24 + pages.length();
        }

        @Override
        public void write(Encoder out) {
            out.number(23).number(instance).bytes(pages);
        }
    }

    /** Has each replica compute a digest of all objects, as the commands that are sequenced so far leave them. */
    record ScanState(long instance) implements OfDigests {
        @Override
        public void write(Encoder out) {
            out.number(24).number(instance);
        }
    }

    /** The leader's digest for the first {@link ScanState} after that log position. */
    record StateDigest(long instance, long position, long digest) implements OfDigests {
        @Override
        public void write(Encoder out) {
            out.number(25).number(instance).number(position).number(digest);
        }
    }

    /**
     * The operator's word that the leader's state is right, whatever earlier digests say. All other copies are replaced.
     *
     * @param earlier how many such records have counted, so that a repeated one does not
     */
    record AcceptResults(long instance, long earlier) implements OfDigests {
        @Override
        public void write(Encoder out) {
            out.number(26).number(instance).number(earlier);
        }
    }

    /** Lets a follower serve reads, or revokes that permission if the ticket is 0. See {@link ReadGrant}. */
    record Grant(int replica, long instance, long ticket) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(9).number(replica).number(instance).number(ticket);
        }
    }

    /** Sets the log's time back to this entry's stamp, because a majority of the clocks is far behind it. */
    record Rewind(long wrongMillis) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(10).number(wrongMillis);
        }
    }

    /** The id of another partition's log. See {@link PartitionIdentity}. */
    record Introduction(int partition, long identity, boolean replaces) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(11).number(partition).number(identity).flag(replaces);
        }
    }

    /** Says whether another partition has logged this partition's id. */
    record IntroductionAnswer(int partition, boolean accepted) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(12).number(partition).flag(accepted);
        }
    }

    /** Confirms that all other partitions have logged this partition's id, so this partition may serve. */
    record Confirm() implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(13);
        }
    }

    /**
     * The decision to retry a command instead of aborting it. The command's sequence number is below the bound.
     * See {@link AbortTable}.
     */
    record Retry(long command, long sequenceBound) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(14).number(command).number(sequenceBound);
        }
    }

    /**
     * The decision to abort a command. It counts only if {@code holders} includes every instance that must hold the
     * command. See {@link AbortTable}.
     */
    record Abort(
            PollFrame.CommandId command, boolean writes, List<Long> holders, BitSet otherExecutors, Failure failure)
            implements LogRecord {
        @Override
        public int size() {
            return 256 + failure.body().length();
        }

        @Override
        public void write(Encoder out) {
            out.number(15)
                    .number(command.id())
                    .number(command.sequenceNumber())
                    .flag(writes)
                    .list(holders, (holder, to) -> to.number(holder))
                    .bytes(ByteSlice.of(otherExecutors.toByteArray()))
                    .bytes(failure.body());
        }
    }

    /** Says whether the commands from here on must not grow the state. */
    record StoreFull(boolean full) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(16).flag(full);
        }
    }

    /** For each command of the next record, the slots that the leader's oracle gives its keys. */
    record Slots(ByteSlice commands) implements LogRecord {
        @Override
        public int size() {
            return 24 + commands.length();
        }

        @Override
        public void write(Encoder out) {
            out.number(27).bytes(commands);
        }
    }
}
