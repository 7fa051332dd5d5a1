package dev.rookery.internal.crossing;

import static java.util.Objects.requireNonNull;

import dev.rookery.Execution;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.net.Mailbox;
import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Allowance;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.wire.BackupStep;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Outcome;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This partition's part in each shared command, from its vote until it has settled. A large value is acknowledged only when
 * its command has settled here, so its sender's allowance also bounds what waits at the receiver.
 */
final class Exchanges implements SharedJob.Port {

    private static final class Exchange {
        final Inbox inbox = new Inbox();
        /** The leader may be ahead of this replica, so a value can be acknowledged before it is made. */
        final Set<Inbox.Key> acknowledged = new HashSet<>();
        /** The large values that have been sent and not acknowledged, and those that have been logged. */
        final Set<Inbox.Key> largeOut = new HashSet<>();

        final Map<Inbox.Key, Integer> largeIn = new LinkedHashMap<>();

        @Nullable
        Slot slot;

        @Nullable
        SharedJob job;

        Settlement.@Nullable Node node;
        boolean signalled;
        boolean ran;
    }

    private final Site site;
    private final Channels channels;
    private final Arrivals arrivals;
    private final Settlement settlement;
    private final Caches caches;
    private final Mailbox<Runnable> made;
    /** Credit and admission bound it. */
    private final Map<Long, Exchange> byCommand = new LinkedHashMap<>();

    /** Settled, with large values that are not acknowledged. The allowance bounds it. */
    private final Map<Long, Exchange> draining = new HashMap<>();

    private record Early(int from, Message.Subject subject) {}

    /** Values that were used as they came, and have not been read in the log since. Their senders keep them as long. */
    private final Map<Early, Message.Value> unlogged = new LinkedHashMap<>();

    private final Allowance allowance;

    private long loggedBytes;
    private ObjIntConsumer<Message.Value> onMade = (value, partition) -> {};

    Exchanges(
            Site site,
            Channels channels,
            Settlement settlement,
            Caches caches,
            Arrivals arrivals,
            Allowance allowance) {
        this.arrivals = arrivals;
        this.site = site;
        this.channels = channels;
        this.settlement = settlement;
        this.caches = caches;
        this.allowance = allowance;
        this.made = new Mailbox<>(site.loop(), Runnable::run);
    }

    /** No value can come before this, since its sender needs this partition's vote to start. */
    void open(long command, @Nullable Slot slot) {
        byCommand.computeIfAbsent(command, unused -> new Exchange()).slot = slot;
    }

    /** The command takes its place. */
    void start(Shared command) {
        Exchange exchange = requireNonNull(byCommand.get(command.id()));
        SharedJob job = jobFor(command, exchange.slot, exchange.inbox);
        exchange.job = job;
        exchange.node = settlement.addShared(job, () -> signal(exchange, job));
        site.dispatcher().handOver(job);
    }

    /** The command gets no place, at any destination. */
    void refuse(Shared command, Supplier<Outcome> why) {
        Slot slot = requireNonNull(byCommand.remove(command.id())).slot;
        if (slot != null) {
            slot.answer(why.get());
        }
    }

    /** The commands that have their place, and have not settled. */
    Stream<Shared> unsettled() {
        return byCommand.values().stream()
                .flatMap(exchange -> Stream.ofNullable(exchange.job))
                .map(job -> job.command);
    }

    /** The jobs that have yet to end their last run. */
    Stream<SharedJob> unfinished() {
        return byCommand.values().stream()
                .filter(exchange -> !exchange.ran)
                .flatMap(exchange -> Stream.ofNullable(exchange.job));
    }

    /** The listener gets each value for each other partition, also one that has been acknowledged before it is made. */
    void onMade(ObjIntConsumer<Message.Value> listener) {
        onMade = listener;
    }

    /** Takes a value that is on its way into the log. */
    void receiveEarly(int from, Message.Value value) {
        if (receive(from, value)) {
            unlogged.put(new Early(from, value.subject()), value);
        }
    }

    /**
     * For a replica that leads again, and may have dropped them when it last resigned. Their senders may be down, and its
     * followers would then wait for them behind all that it admits.
     */
    void logEarlyValues(Crossing.Journal journal) {
        unlogged.forEach((early, value) -> {
            Encoder message = new Encoder();
            value.write(message);
            journal.append(early.from(), message.done(), false, null);
        });
    }

    /** Takes a value from the log, and acknowledges it now or later. Stale copies are acknowledged too. */
    void logged(int from, Message.Value value) {
        unlogged.remove(new Early(from, value.subject()));
        receive(from, value);
        Exchange exchange = allowance.isLarge(value.content())
                ? byCommand.get(value.subject().command())
                : null;
        if (exchange == null) {
            channels.with(from).acknowledge(value.subject());
        } else if (exchange.largeIn.put(
                        new Inbox.Key(from, value.subject().touch()),
                        value.content().length())
                == null) {
            loggedBytes += value.content().length();
        }
    }

    /** Whether logged values pile up, as on a follower whose workers are slower than its leader's. */
    boolean isLaden() {
        return loggedBytes > allowance.maxBytes();
    }

    void acknowledged(int by, Message.Subject subject) {
        Inbox.Key key = new Inbox.Key(by, subject.touch());
        Exchange exchange = byCommand.get(subject.command());
        if (exchange != null) {
            exchange.acknowledged.add(key);
            exchange.largeOut.remove(key);
        } else if (!draining.isEmpty()) {
            Exchange settled = draining.remove(subject.command());
            if (settled != null) {
                settled.largeOut.remove(key);
                drain(settled);
            }
        }
    }

    @Override
    public void send(int[] partitions, Message.Value value) {
        made.post(() -> post(partitions, value));
    }

    @Override
    public void ran(SharedJob job) {
        made.drain();
        Exchange exchange = requireNonNull(byCommand.get(job.command.id()));
        exchange.ran = true;
        trySettle(exchange);
    }

    /** Saves the commands that have not taken their place. */
    void saveWaiting(Supplier<Encoder> records) {
        byCommand.forEach((command, exchange) -> {
            if (exchange.job == null) {
                Slot slot = exchange.slot;
                records.get()
                        .number(command)
                        .flag(false)
                        .number(slot == null ? Frame.Attach.NEW : slot.sessionId())
                        .number(slot == null ? 0 : slot.number());
                exchange.inbox.forEach((key, content) -> records.get()
                        .number(command)
                        .flag(true)
                        .number(key.sender())
                        .number(key.subject())
                        .raw(content));
            }
        });
    }

    void load(Decoder in) {
        long command = in.number();
        if (in.flag()) {
            receive(in.integer(), new Message.Value(new Message.Subject(command, in.integer()), in.rest()));
        } else {
            open(command, site.sessions().find(in.number(), in.number()));
        }
    }

    /** Says whether it is new. One for an unknown command is stale, or will come again through the log. */
    private boolean receive(int from, Message.Value value) {
        Exchange exchange = byCommand.get(value.subject().command());
        boolean isNew = exchange != null
                && exchange.inbox.put(new Inbox.Key(from, value.subject().touch()), value.content());
        if (isNew) {
            trySettle(requireNonNull(exchange));
        }
        return isNew;
    }

    private SharedJob jobFor(Shared command, @Nullable Slot slot, Inbox inbox) {
        if (Epochs.isStep(command.envelope())) {
            MoveJob job = new MoveJob(site, command, slot, inbox, this, arrivals);
            site.atlas().enter(job.after());
            return job;
        }
        if (BackupStep.of(command.envelope().type()) == BackupStep.MARK) {
            return new SharedJob(site, command, slot, inbox, this) {
                @Override
                protected Status attempt(Resumer resumer) {
                    return finish(Outcome.NOTHING);
                }
            };
        }
        if (site.service().way(command.envelope().type()) != CommandType.Way.ATOMIC) {
            return new IndependentJob(site, command, slot, inbox, this);
        }
        // A restore brings its objects to every destination, and one that is placed everywhere may not fit a
        // completion.
        if (site.config().execution() == Execution.EXCHANGE
                || Service.isUpkeep(command.envelope().type())) {
            return new ExchangeJob(site, command, slot, inbox, this, caches.claim(command));
        }
        return command.coordinator() == site.self().partition()
                ? new BorrowJob(site, command, slot, inbox, this)
                : new LendJob(site, command, inbox, this);
    }

    private void signal(Exchange exchange, SharedJob job) {
        exchange.signalled = true;
        post(job.others, new Message.Value(new Message.Subject(job.command.id(), Message.Subject.SIGNAL), Bytes.EMPTY));
        trySettle(exchange);
    }

    /** Waiting for the run as well keeps every command that may be stuck, and all behind it, in the settlement's sight. */
    private void trySettle(Exchange exchange) {
        SharedJob job = exchange.job;
        if (job != null
                && exchange.ran
                && exchange.signalled
                && job.isSignalled()
                && job.tryConclude(() -> site.loop().execute(() -> retry(job)))) {
            byCommand.remove(job.command.id());
            exchange.largeIn.forEach((key, bytes) -> {
                loggedBytes -= bytes;
                channels.with(key.sender()).acknowledge(new Message.Subject(job.command.id(), key.subject()));
            });
            drain(exchange);
            settlement.settle(requireNonNull(exchange.node));
        }
    }

    private void retry(SharedJob job) {
        Exchange exchange = byCommand.get(job.command.id());
        if (exchange != null) {
            trySettle(exchange);
        }
    }

    private void drain(Exchange settled) {
        SharedJob job = requireNonNull(settled.job);
        if (settled.largeOut.isEmpty()) {
            allowance.release(job.rank());
        } else {
            draining.put(job.command.id(), settled);
        }
    }

    private void post(int[] partitions, Message.Value value) {
        Exchange exchange = requireNonNull(byCommand.get(value.subject().command()));
        for (int other : partitions) {
            onMade.accept(value, other);
            Inbox.Key key = new Inbox.Key(other, value.subject().touch());
            if (!exchange.acknowledged.contains(key)) {
                if (allowance.isLarge(value.content())) {
                    exchange.largeOut.add(key);
                }
                channels.with(other).keep(value);
            }
        }
    }
}
