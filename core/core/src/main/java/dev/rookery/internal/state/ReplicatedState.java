package dev.rookery.internal.state;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.log.BatchSequence;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.check.LoggedRouting;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.ObjectStore;
import java.util.Set;

/**
 * One replica's copy of everything that its partition's log determines. The sequencer changes the state, and a snapshot
 * saves it. Installing a snapshot creates a new copy. For the event loop only.
 *
 * <p>Only code that deals with the entire state holds this object. Every other component is given the parts that it
 * needs.
 */
public final class ReplicatedState {
    private final Node self;
    private final CommandExecutor executor;
    private final CurrentPlacement currentPlacement;
    private final LoggedRouting loggedRouting;
    private final ObjectStore store;
    private final SessionTable sessions;
    private final Dispatcher dispatcher;
    private final long instance;
    private final PartitionIdentity identity;
    private final ServingHistory serving = new ServingHistory();
    private final BatchSequence batches = new BatchSequence();
    private final AbortTable aborts;
    private final ActiveBuild activeBuild = new ActiveBuild();
    private boolean storeFull;

    /** Makes a state that has nothing but the given entries, and starts its scheduler. */
    public ReplicatedState(
            ReplicaContext context,
            CommandExecutor executor,
            CurrentPlacement placement,
            KeyValueStore entries,
            Dispatcher.Listener listener) {
        Placement initial = placement.get();
        this.self = context.self();
        this.executor = executor;
        this.currentPlacement = placement;
        this.loggedRouting = new LoggedRouting(placement);
        this.store = new ObjectStore(entries, initial::indexSlotOf);
        this.sessions = new SessionTable(
                context.config().sessionLifetime(),
                (long) context.environment().capacity() * SizeLimits.RESULT_BYTES_PER_COMMAND);
        this.dispatcher = new Dispatcher(context, executor, store, sessions, listener);
        this.instance = context.environment().nonce() | 1;
        this.identity = new PartitionIdentity(context.book(), self.partition() == Node.ORACLE);
        this.aborts = new AbortTable(self.name(), instance, dispatcher, serving, executor.decoder()::isSkipped);
    }

    /** The replica that holds this copy. */
    public Node self() {
        return self;
    }

    public CommandExecutor executor() {
        return executor;
    }

    public CurrentPlacement currentPlacement() {
        return currentPlacement;
    }

    public LoggedRouting loggedRouting() {
        return loggedRouting;
    }

    public Placement placement() {
        return currentPlacement.get();
    }

    public ObjectStore store() {
        return store;
    }

    public SessionTable sessions() {
        return sessions;
    }

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    /** A random number that names this copy in the {@link ServingHistory}. */
    public long instance() {
        return instance;
    }

    public PartitionIdentity identity() {
        return identity;
    }

    public ServingHistory serving() {
        return serving;
    }

    public BatchSequence batches() {
        return batches;
    }

    public AbortTable aborts() {
        return aborts;
    }

    public ActiveBuild activeBuild() {
        return activeBuild;
    }

    /** How the active build runs the command. */
    public CommandType.ExecutionKind executionKind(Envelope command) {
        return activeBuild.executionKind(command, executor);
    }

    /** Whether the log says that commands must not grow the state. See {@link LogRecord.StoreFull}. */
    public boolean isStoreFull() {
        return storeFull;
    }

    /** Returns the invocation of a command that is sequenced now, with the log's time and whether the store is full. */
    public Invocation invocation(Envelope command, long seed, String caller) {
        return new Invocation(
                command, sessions().nowMillis(), seed, caller, storeFull ? Set.of(self.partition()) : Set.of());
    }

    public void read(LogRecord.StoreFull record) {
        storeFull = record.full();
    }

    /**
     * Encodes a snapshot's control record: the identity, the serving history, the last batch, the aborts, the active
     * build, and whether it is full.
     */
    public ByteSlice saveControl() {
        Encoder out = new Encoder();
        identity.save(out);
        loggedRouting.sample().save(out);
        serving.save(out);
        batches.save(out);
        aborts.save(out);
        activeBuild.save(out);
        return out.flag(storeFull).done();
    }

    public void loadControl(Decoder in) {
        identity.load(in);
        loggedRouting.sample().load(in);
        serving.load(in);
        batches.load(in);
        aborts.load(in);
        activeBuild.load(in);
        storeFull = in.flag();
    }
}
