package dev.rookery.internal.multipartition.channel;

import dev.rookery.internal.multipartition.message.CommandMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares what commands did at this partition with what they did at one other, where both ran the whole handler. A
 * difference shows behaviour that the builds do not cover. Both have committed by then, so it can only be reported.
 */
final class RunDigestComparison {
    /** Whichever digest comes first waits for the other. A change of leader loses some, so the oldest are dropped. */
    private static final int MAX_WAITING = 1 << 14;

    /** @param commandType null if the digest is the other partition's */
    private record Run(int digest, @Nullable String commandType) {}

    private final CommandMap<Run> waiting = new CommandMap<>();
    private final Consumer<String> onDifference;

    /** @param onDifference gets the command's type */
    RunDigestComparison(Consumer<String> onDifference) {
        this.onDifference = onDifference;
    }

    void ranHere(long command, String commandType, int digest) {
        add(command, new Run(digest, commandType));
    }

    void ranThere(long command, int digest) {
        add(command, new Run(digest, null));
    }

    private void add(long command, Run run) {
        Run other = waiting.remove(command);
        String commandType = other == null || run.commandType() != null ? run.commandType() : other.commandType();
        if (other == null || commandType == null) {
            waiting.put(command, run);
        } else if (other.digest() != run.digest()) {
            onDifference.accept(commandType);
        }
        if (waiting.size() > MAX_WAITING) {
            waiting.removeOldest();
        }
    }
}
