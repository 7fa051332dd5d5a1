package dev.rookery.internal.crossing;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.net.Mailbox;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Frame;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** This partition's part in each shared command, from its vote until its job has finished. */
final class Exchanges implements ExchangeJob.Port {
    private record Receipt(int partition, int touch) {}

    private static final class Exchange {
        final Inbox inbox = new Inbox();
        /** The leader's workers may be ahead of this replica's, so a value can be acknowledged before it is made. */
        final Set<Receipt> acknowledged = new HashSet<>();

        @Nullable
        Slot slot;

        @Nullable
        ExchangeJob job;
    }

    private final Site site;
    private final IntFunction<Channel> channels;
    private final Mailbox<Message.Value> made;
    /** Credit and admission bound it. */
    private final Map<Long, Exchange> byCommand = new LinkedHashMap<>();

    Exchanges(Site site, IntFunction<Channel> channels) {
        this.site = site;
        this.channels = channels;
        this.made = new Mailbox<>(site.loop(), this::post);
    }

    /** No value can come before this, since its sender needs this partition's vote to start. */
    void open(long command, @Nullable Slot slot) {
        byCommand.computeIfAbsent(command, unused -> new Exchange()).slot = slot;
    }

    void start(Shared command) {
        Exchange exchange = requireNonNull(byCommand.get(command.id()));
        exchange.job = new ExchangeJob(site, command, exchange.slot, exchange.inbox, this);
        site.dispatcher().handOver(exchange.job);
    }

    /** Takes a value, logged or not yet. One for an unknown command is stale, or will come again through the log. */
    void receive(int from, Message.Value value) {
        Exchange exchange = byCommand.get(value.subject().command());
        if (exchange != null) {
            exchange.inbox.put(new Inbox.Key(from, value.subject().touch()), value.content());
        }
    }

    void acknowledged(int by, Message.Subject subject) {
        Exchange exchange = byCommand.get(subject.command());
        if (exchange != null) {
            exchange.acknowledged.add(new Receipt(by, subject.touch()));
        }
    }

    @Override
    public void send(Message.Value value) {
        made.post(value);
    }

    @Override
    public void retire(ExchangeJob job) {
        made.drain();
        byCommand.remove(job.command.id());
    }

    /** Saves the commands that have not been handed over. */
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
                        .number(key.touch())
                        .raw(content));
            }
        });
    }

    /** The commands that have been handed over, and have not finished. */
    Set<Long> running() {
        return byCommand.entrySet().stream()
                .filter(entry -> entry.getValue().job != null)
                .map(Map.Entry::getKey)
                .collect(Collectors.toCollection(HashSet::new));
    }

    void load(Decoder in) {
        long command = in.number();
        if (in.flag()) {
            receive(in.integer(), new Message.Value(new Message.Subject(command, in.integer()), in.rest()));
        } else {
            open(command, site.sessions().find(in.number(), in.number()));
        }
    }

    private void post(Message.Value value) {
        Exchange exchange = requireNonNull(byCommand.get(value.subject().command()));
        for (int other : requireNonNull(exchange.job).others) {
            if (!exchange.acknowledged.contains(
                    new Receipt(other, value.subject().touch()))) {
                channels.apply(other).keep(value);
            }
        }
    }
}
