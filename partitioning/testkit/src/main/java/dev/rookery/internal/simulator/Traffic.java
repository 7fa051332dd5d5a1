package dev.rookery.internal.simulator;

import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.protocol.Frame;

/**
 * What a run's users have caused in all logs, and on the links between partitions. Heartbeats do not count.
 *
 * @param entriesUntilReply the entries that were appended between a call and its reply, in a run with pauses
 * @param messages the {@link PartitionMessage}s in the frames
 */
public record Traffic(
        long entries, long entriesUntilReply, long entryBytes, long frames, long messages, long frameBytes) {
    /** Counts from its creation on. */
    static final class Meter {
        private long entries;
        private long entriesUntilReply;
        private long entryBytes;
        private long frames;
        private long messages;
        private long frameBytes;

        void appended(byte[] entry) {
            entries++;
            entryBytes += entry.length;
        }

        void sent(Frame.PartitionMessages frame, int bytes) {
            frames++;
            messages += PartitionMessage.readAll(frame.messages()).size();
            frameBytes += bytes;
        }

        void during(Runnable call) {
            long before = entries;
            call.run();
            entriesUntilReply += entries - before;
        }

        Traffic read() {
            return new Traffic(entries, entriesUntilReply, entryBytes, frames, messages, frameBytes);
        }
    }
}
