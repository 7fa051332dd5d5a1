package dev.rookery.internal.multipartition;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.routing.LeadershipListener;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The values that commands here could use before they were logged, and that have not yet appeared in the log. Their
 * senders keep them until then. For the event loop only.
 */
final class UnloggedValues {
    private record Name(int from, PartitionMessage.MessageId id) {}

    private final Map<Name, PartitionMessage.Value> values = new LinkedHashMap<>();
    private LeadershipListener.@Nullable LogAppender appender;

    /** Takes a value that is on its way into the log. */
    void add(int from, PartitionMessage.Value value) {
        values.put(new Name(from, value.id()), value);
    }

    /** Takes a value that nothing has asked the log to store yet. */
    void addAndLog(int from, PartitionMessage.Value value) {
        add(from, value);
        log(from, value);
    }

    void logged(int from, PartitionMessage.MessageId id) {
        if (!values.isEmpty()) {
            values.remove(new Name(from, id));
        }
    }

    /**
     * Sets the log, or null if this replica does not lead. A new leader logs the values again, because it may have
     * dropped them when it last resigned. Their senders may be down, and the followers would then wait for them behind
     * every new command.
     */
    void use(LeadershipListener.@Nullable LogAppender log) {
        appender = log;
        values.forEach((name, value) -> log(name.from(), value));
    }

    /**
     * Begins a snapshot. A replica that loads it takes over the digests of the commands that used the values, and as a
     * leader must log the values first. Call the result once those commands have run.
     *
     * @param known the ids of the open commands; the set is changed
     */
    Consumer<Supplier<Encoder>> beginSnapshot(Set<Long> known) {
        values.keySet().forEach(name -> known.add(name.id().command()));
        return records -> values.forEach((name, value) -> {
            if (known.contains(name.id().command())) {
                records.get()
                        .number(name.from())
                        .number(name.id().command())
                        .number(name.id().index())
                        .raw(value.content());
            }
        });
    }

    void load(Decoder in) {
        add(
                in.integer(),
                new PartitionMessage.Value(new PartitionMessage.MessageId(in.number(), in.integer()), in.rest()));
    }

    private void log(int from, PartitionMessage.Value value) {
        if (appender != null) {
            Encoder message = new Encoder();
            value.write(message);
            appender.append(from, message.done(), LeadershipListener.Urgency.WHEN_IDLE, null);
        }
    }
}
