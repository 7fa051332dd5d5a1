package dev.rookery.internal.multipartition.exchange;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.StackGuard;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives the answers to one command's remote reads, in all its runs. Of an owner's consecutive answers, the
 * first leaves at once, and the others go in batches, each under the index of its first answer. Where a batch ends
 * follows from the reads alone, so all replicas send the same messages, however often each has run the handler.
 */
final class ExchangeAnswers {
    /** Sends one message to the other destinations. */
    interface Sender {
        void send(int index, ByteSlice content);
    }

    /** Starts a batch. A single answer starts with a flag. */
    private static final int BATCH = 2;

    private static final int MAX_BATCH_BYTES = SizeLimits.BATCH_TARGET_BYTES;

    private final Inbox inbox;
    private final Sender sender;
    private final boolean sendsBatches;

    /** The answers that have come in batches. The limits on remote reads bound the map. */
    private Map<Inbox.Key, ByteSlice> unpacked = Map.of();

    /** The index of this partition's last answer, which may still be in the open batch. */
    private int lastIndex = -1;

    private @Nullable Encoder batch;
    private int indexOfBatch;

    ExchangeAnswers(Inbox inbox, Sender sender, boolean sendsBatches) {
        this.inbox = inbox;
        this.sender = sender;
        this.sendsBatches = sendsBatches;
    }

    /** Takes this partition's answer, unless an earlier run has given it. */
    void add(int index, ByteSlice answer) {
        if (index <= lastIndex) {
            return;
        }
        StackGuard.requireRoom();
        boolean goesAlone = !sendsBatches || index > lastIndex + 1 || answer.length() > MAX_BATCH_BYTES;
        lastIndex = index;
        if (goesAlone || (batch != null && batch.size() + answer.length() > MAX_BATCH_BYTES)) {
            flush();
        }
        if (goesAlone) {
            sender.send(index, answer);
            return;
        }
        if (batch == null) {
            batch = new Encoder().number(BATCH);
            indexOfBatch = index;
        }
        batch.bytes(answer);
    }

    /** Returns another partition's answer, or null if it has not arrived. That read ends this partition's batch. */
    @Nullable
    ByteSlice get(Inbox.Key key) {
        if (batch != null && key.index() > lastIndex) {
            StackGuard.requireRoom();
            flush();
        }
        ByteSlice answer = unpacked.get(key);
        if (answer != null) {
            return answer;
        }
        ByteSlice message = inbox.get(key);
        if (message == null) {
            return null;
        }
        Decoder in = new Decoder(message);
        if (in.integer() != BATCH) {
            return message;
        }
        StackGuard.requireRoom();
        unpacked = unpacked.isEmpty() ? new HashMap<>() : unpacked;
        for (int index = key.index(); in.hasMore(); index++) {
            unpacked.put(new Inbox.Key(key.sender(), index), in.bytes());
        }
        return unpacked.get(key);
    }

    /**
     * Ends the open batch. Call it at a lookahead and after the last run, but not after an error, which may stop one
     * replica's run earlier than another's.
     */
    void flush() {
        if (batch != null) {
            sender.send(indexOfBatch, batch.done());
            batch = null;
        }
    }
}
