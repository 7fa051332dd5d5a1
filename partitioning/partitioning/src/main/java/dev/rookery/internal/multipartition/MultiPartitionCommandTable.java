package dev.rookery.internal.multipartition;

import static java.util.Objects.requireNonNull;

import dev.rookery.Settling;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.multipartition.channel.LeaderChannelTransport;
import dev.rookery.internal.multipartition.channel.ReliableChannels;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.MultiPartitionTask;
import dev.rookery.internal.multipartition.message.CommandMap;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.settlement.SettleRule;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.transport.Mailbox;
import dev.rookery.internal.util.Invariant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks each multi-partition command at this partition, from this partition's vote until the command has settled. A
 * large value is acknowledged only when its command has settled here, so the sender's byte budget also bounds what
 * waits at the receiver.
 */
public final class MultiPartitionCommandTable implements MultiPartitionTask.Port {

    private final class Entry implements SettleRule.Listener {
        final Inbox inbox = new Inbox(context.config().settling() == Settling.DELAYED_EXECUTION);

        /** The leader may be ahead of this replica, so a value can be acknowledged before it is made. */
        Set<Inbox.Key> acknowledged = Set.of();

        /**
         * The large values that have been sent and not acknowledged, and the large values that have been received and
         * logged. Like the set above, each is made for its first element.
         */
        Set<Inbox.Key> largeOut = Set.of();

        Map<Inbox.Key, Integer> largeIn = Map.of();

        @Nullable
        ReplySlot slot;

        @Nullable
        MultiPartitionTask task;

        SettleRule.@Nullable Node node;
        boolean arePredecessorsSettled;
        boolean ran;

        @Override
        public void signal(int partition) {
            keep(this, partition, signalOf(requireNonNull(task).command));
        }

        @Override
        public void predecessorsSettled() {
            arePredecessorsSettled = true;
            trySettle(this);
        }
    }

    private final ReplicaContext context;
    private final SessionTable sessions;
    private final Dispatcher dispatcher;
    private final ReliableChannels channels;

    private final SettleRule settleRule;
    private final MultiPartitionTaskFactory tasks;
    private final Mailbox<Runnable> made;
    /** The unsettled commands, by id. Credit and admission control bound the map. */
    private final CommandMap<Entry> byCommand = new CommandMap<>();

    /** The settled commands whose large values are not yet acknowledged. The byte budget bounds the map. */
    private final CommandMap<Entry> draining = new CommandMap<>();

    final UnloggedValues unlogged = new UnloggedValues();
    private final ValueForwarder forwarder;

    private final ByteBudget budget;

    private long loggedBytes;
    private ObjIntConsumer<PartitionMessage.Value> onMade = (value, partition) -> {};

    MultiPartitionCommandTable(
            ReplicaContext context,
            SessionTable sessions,
            Dispatcher dispatcher,
            ReliableChannels channels,
            SettleRule settleRule,
            MultiPartitionTaskFactory tasks,
            ByteBudget budget) {

        this.context = context;

        this.sessions = sessions;
        this.dispatcher = dispatcher;
        this.channels = channels;
        this.settleRule = settleRule;
        this.tasks = tasks;
        this.budget = budget;
        this.made = new Mailbox<>(context.loop(), Runnable::run);
        this.forwarder =
                new ValueForwarder(context.self().partition(), channels, settleRule, unlogged, made, this::inboxOf);
    }

    /** Starts tracking a command. No value can arrive earlier, because its sender needs this partition's vote first. */
    public void open(long command, @Nullable ReplySlot slot) {
        byCommand.computeIfAbsent(command, unused -> new Entry()).slot = slot;
    }

    /** Sequences and dispatches a command, as planned. */
    SettleRule.Node start(MultiPartitionCommand command, ExecutionPlanner.Plan plan) {
        Entry entry = requireNonNull(byCommand.get(command.id()));
        MultiPartitionTask task = tasks.create(command, plan, entry.slot, entry.inbox, this);
        Invariant.check(entry.task == null, "a multi-partition command starts once");
        entry.task = task;
        forwarder.announce(task);
        entry.node = settleRule.addMultiPartition(task, entry);
        dispatcher.dispatch(task);
        // What a run on this thread has made leaves in one frame with the vote and the signal.
        made.drain();
        return entry.node;
    }

    /** Drops a command that no destination sequences. */
    void refuse(MultiPartitionCommand command, Supplier<Outcome> why) {
        ReplySlot slot = requireNonNull(byCommand.remove(command.id())).slot;
        if (slot != null) {
            slot.answer(why.get());
        }
    }

    /**
     * Drops a command that must wait for a release. Its client keeps sending it, so the coordinator gets its credit back
     * only by a signal: otherwise such commands would pile up at a destination that cannot decide them.
     */
    void refuseAsBusy(MultiPartitionCommand command) {
        refuse(command, () -> Outcome.BUSY);
        if (command.coordinator() != context.self().partition()) {
            channels.with(command.coordinator()).keep(signalOf(command));
        }
    }

    /** The commands that are sequenced and have not settled. */
    Stream<MultiPartitionCommand> unsettled() {
        return byCommand.values().stream()
                .flatMap(entry -> Stream.ofNullable(entry.task))
                .map(task -> task.command);
    }

    /** The tasks whose last run has not ended. */
    public Stream<MultiPartitionTask> unfinished() {
        return byCommand.values().stream().filter(entry -> !entry.ran).flatMap(entry -> Stream.ofNullable(entry.task));
    }

    /** Sets a listener for each outgoing value and its receiver, including values that are already acknowledged. */
    public void onMade(ObjIntConsumer<PartitionMessage.Value> listener) {
        onMade = listener;
    }

    /** Takes a message from another partition's leader, on its arrival. */
    void receiveEarly(int from, PartitionMessage message) {
        if (message instanceof PartitionMessage.Value value && receive(from, value)) {
            unlogged.add(from, value);
        } else if (message instanceof PartitionMessage.Forward notice) {
            forwarder.announced(from, notice);
        }
    }

    /** Takes a value from the log, and acknowledges it now or later. Stale copies are acknowledged too. */
    public void logged(int from, PartitionMessage.Value value) {
        unlogged.logged(from, value.id());
        receive(from, value);
        Entry entry = budget.isLarge(value.content()) ? byCommand.get(value.id().command()) : null;
        if (entry == null) {
            channels.with(from).acknowledge(value.id());
            return;
        }
        entry.largeIn = entry.largeIn.isEmpty() ? new LinkedHashMap<>() : entry.largeIn;
        if (entry.largeIn.putIfAbsent(
                        new Inbox.Key(from, value.id().index()), value.content().length())
                == null) {
            loggedBytes += value.content().length();
        }
    }

    /** Whether logged values pile up, as on a follower whose workers are slower than its leader's. */
    boolean isOverByteLimit() {
        return loggedBytes > budget.maxBytes();
    }

    void acknowledged(int by, PartitionMessage.MessageId id) {
        Inbox.Key key = new Inbox.Key(by, id.index());
        Entry entry = byCommand.get(id.command());
        if (entry != null) {
            entry.acknowledged = with(entry.acknowledged, key);
            if (!entry.largeOut.isEmpty()) {
                entry.largeOut.remove(key);
            }
        } else if (draining.size() > 0) {
            Entry settled = draining.remove(id.command());
            if (settled != null) {
                settled.largeOut.remove(key);
                drain(settled);
            }
        }
    }

    @Override
    public void send(int[] partitions, PartitionMessage.Value value) {
        made.post(() -> {
            Entry entry = requireNonNull(byCommand.get(value.id().command()));
            for (int partition : partitions) {
                keep(entry, partition, value);
            }
        });
    }

    @Override
    public void ran(MultiPartitionTask task) {
        made.drain();
        Entry entry = requireNonNull(byCommand.get(task.command.id()));
        entry.ran = true;
        task.wholeRunDigest().ifPresent(digest -> compareRuns(task, digest));
        trySettle(entry);
    }

    /** Saves the commands that are not yet sequenced. */
    void saveWaiting(Supplier<Encoder> records) {
        byCommand.forEach((command, entry) -> {
            if (entry.task == null) {
                ReplySlot slot = entry.slot;
                records.get()
                        .number(command)
                        .flag(false)
                        .number(slot == null ? Frame.Attach.NEW : slot.sessionId())
                        .number(slot == null ? 0 : slot.number());
                entry.inbox.forEach((key, content) -> records.get()
                        .number(command)
                        .flag(true)
                        .number(key.sender())
                        .number(key.index())
                        .raw(content));
            }
        });
    }

    /** See {@link UnloggedValues#beginSnapshot}. */
    Consumer<Supplier<Encoder>> beginSnapshotOfEarlyValues() {
        Set<Long> open = new HashSet<>();
        byCommand.forEach((command, entry) -> open.add(command));
        return unlogged.beginSnapshot(open);
    }

    void load(Decoder in) {
        long command = in.number();
        if (in.flag()) {
            receive(
                    PlacementChange.readPartition(in),
                    new PartitionMessage.Value(new PartitionMessage.MessageId(command, in.integer()), in.rest()));
        } else {
            open(command, sessions.find(in.number(), in.number()));
        }
    }

    /**
     * Stores a value, and returns whether it is new. A value for an unknown command is ignored: it is stale, or will
     * come again through the log.
     */
    private boolean receive(int from, PartitionMessage.Value value) {
        Entry entry = byCommand.get(value.id().command());
        boolean isNew =
                entry != null && entry.inbox.put(new Inbox.Key(from, value.id().index()), value.content());
        if (isNew) {
            trySettle(requireNonNull(entry));
        }
        return isNew;
    }

    /** The coordinator's leader compares. Other replicas have no transport, and compare with their own log. */
    private void compareRuns(MultiPartitionTask task, int digest) {
        MultiPartitionCommand command = task.command;
        for (int other : task.others) {
            if (channels.with(other).transport() instanceof LeaderChannelTransport transport) {
                if (other == command.coordinator()) {
                    transport.reportRun(command.id(), digest);
                } else if (context.self().partition() == command.coordinator()) {
                    transport.compareRun(command.id(), command.envelope().type(), digest);
                }
            }
        }
    }

    private @Nullable Inbox inboxOf(long command) {
        Entry entry = byCommand.get(command);
        return entry == null ? null : entry.inbox;
    }

    private static PartitionMessage.Value signalOf(MultiPartitionCommand command) {
        return new PartitionMessage.Value(
                new PartitionMessage.MessageId(command.id(), PartitionMessage.MessageId.SIGNAL), ByteSlice.EMPTY);
    }

    /**
     * Settles the command if it is signalled and has run. Waiting for the run too means that the settle rule tracks
     * every command that may be stuck, and every command behind it.
     */
    private void trySettle(Entry entry) {
        MultiPartitionTask task = entry.task;
        if (task != null
                && entry.ran
                && entry.arePredecessorsSettled
                && task.isSignalled()
                && task.tryConclude(() -> context.loop().execute(() -> retry(task)))) {
            byCommand.remove(task.command.id());
            entry.largeIn.forEach((key, bytes) -> {
                loggedBytes -= bytes;
                channels.with(key.sender()).acknowledge(new PartitionMessage.MessageId(task.command.id(), key.index()));
            });
            drain(entry);
            Invariant.check(loggedBytes >= 0, "a logged value is freed once");
            settleRule.settle(requireNonNull(entry.node));
        }
    }

    private void retry(MultiPartitionTask task) {
        Entry entry = byCommand.get(task.command.id());
        if (entry != null) {
            trySettle(entry);
        }
    }

    private void drain(Entry settled) {
        MultiPartitionTask task = requireNonNull(settled.task);
        if (settled.largeOut.isEmpty()) {
            budget.release(task.rank());
        } else {
            draining.put(task.command.id(), settled);
        }
    }

    private void keep(Entry entry, int partition, PartitionMessage.Value value) {
        onMade.accept(value, partition);
        Inbox.Key key = new Inbox.Key(partition, value.id().index());
        if (!entry.acknowledged.contains(key)) {
            if (budget.isLarge(value.content())) {
                entry.largeOut = with(entry.largeOut, key);
            }
            channels.with(partition).keep(value);
        }
    }

    private static Set<Inbox.Key> with(Set<Inbox.Key> keys, Inbox.Key key) {
        Set<Inbox.Key> more = keys.isEmpty() ? new HashSet<>() : keys;
        more.add(key);
        return more;
    }
}
