package dev.rookery.internal.release;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.codehash.SettingDigests;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.schema.ServiceSchema;

/** The build of the service that the partition's log names. It is a function of the log. For the event loop only. */
public final class ActiveBuild {
    /** The log names no build. Every replica runs such a command with its own code. */
    public static final long NONE = 0;

    /** In place of a build: commands that run a handler are answered as busy, because a switch is under way. */
    public static final long SUSPENDED = -1;

    private long id = NONE;
    private long release;
    private ServiceSchema schema = ServiceSchema.EMPTY;
    private SettingDigests settings = SettingDigests.NONE;
    private boolean hasSharedSettings;
    private boolean suspended;
    private boolean logsEffects;

    /** The active build, or {@link #NONE}. */
    public long id() {
        return id;
    }

    /** How many activations the log has had. One that only ends a suspension counts too. */
    public long release() {
        return release;
    }

    /** The schema of what the partition stores. */
    public ServiceSchema schema() {
        return schema;
    }

    /** The settings of the replica that has activated the build. */
    SettingDigests settings() {
        return settings;
    }

    /** Whether a majority has had the same settings with the active code. Then they do not differ by node. */
    boolean hasSharedSettings() {
        return hasSharedSettings;
    }

    public boolean isSuspended() {
        return suspended;
    }

    /** Whether the effects of the commands that are sequenced now will be in the log. */
    public boolean logsEffects() {
        return logsEffects;
    }

    /** The build that must run a command which is logged or voted on now: {@link #id}, or {@link #SUSPENDED}. */
    public long idForNewCommands() {
        return suspended ? SUSPENDED : id;
    }

    /** Whether a replica of that build runs the partition's commands. */
    public boolean includes(long build) {
        return BuildId.includes(id, build);
    }

    /** Whether a replica of that build is a standby. */
    public boolean isOtherThan(long build) {
        return id != NONE && !includes(build);
    }

    /** Whether a command may run that a leader has checked during that release. */
    public boolean admits(long checkedInRelease) {
        return !suspended && checkedInRelease == release;
    }

    /** How the active build runs the command. A standby's own code may not declare it. */
    public CommandType.ExecutionKind executionKind(Envelope command, CommandExecutor executor) {
        CommandType.ExecutionKind stored = isOtherThan(executor.build()) ? schema.executionKind(command.type()) : null;
        return stored == null ? executor.executionKind(command) : stored;
    }

    /** Replaces the schema by a wider one, when objects of another partition move in. */
    public void remember(ServiceSchema wider) {
        schema = wider;
    }

    /**
     * Applies a record, unless it is a late one of an earlier release.
     *
     * @return whether it has activated a build that turns stored objects into rows
     */
    public boolean read(LogRecord.OfRelease record) {
        ServiceSchema before = schema;
        if (record instanceof LogRecord.LogEffects logging && logging.release() == release) {
            logsEffects = logging.enabled();
        } else if (record instanceof LogRecord.Suspend suspend && suspend.release() == release) {
            suspended = true;
        } else if (record instanceof LogRecord.SettingsShared shared && shared.release() == release) {
            hasSharedSettings = true;
        } else if (record instanceof LogRecord.Activate activate && activate.release() == release) {
            if (!BuildId.haveSameCode(activate.build(), id)) {
                schema = schema.after(ServiceSchema.fromBytes(activate.schema()));
                hasSharedSettings = false;
            }
            hasSharedSettings |= activate.sharesSettings();
            settings = activate.settings();
            id = activate.build();
            release++;
            suspended = false;
            return schema.migratesObjectsOf(before);
        }
        return false;
    }

    public void save(Encoder out) {
        out.number(id).number(release).flag(suspended).flag(logsEffects).bytes(schema.toBytes());
        settings.write(out.flag(hasSharedSettings));
    }

    public void load(Decoder in) {
        id = in.number();
        release = in.number();
        suspended = in.flag();
        logsEffects = in.flag();
        schema = ServiceSchema.fromBytes(in.bytes());
        hasSharedSettings = in.flag();
        settings = SettingDigests.read(in);
    }
}
