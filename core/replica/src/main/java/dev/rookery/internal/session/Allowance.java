package dev.rookery.internal.session;

import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Bounds the bytes of one session's results, from when a worker makes each until the client acknowledges it. Small
 * commands can have large results, so admission cannot. Over the bound, the session's commands wait to start.
 * Thread-safe.
 */
final class Allowance {
    private final long maxBytes;
    /** The session's open commands bound both. */
    private final Map<Slot, Integer> charges = new HashMap<>();

    private final Map<Slot, Task.Resumer> waiting = new LinkedHashMap<>();
    private volatile long bytes;
    private boolean waitedAtLastLook;

    Allowance(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Whether the slot's command may start. If not, it is resumed when it should ask again. */
    boolean admits(Slot slot, Task.Resumer resumer) {
        if (bytes <= maxBytes) {
            return true;
        }
        synchronized (this) {
            if (bytes <= maxBytes || slot.forgotten) {
                return true;
            }
            waiting.put(slot, resumer);
            return false;
        }
    }

    void charge(Slot slot, Outcome outcome) {
        if (isLarge(outcome)) {
            synchronized (this) {
                if (!slot.forgotten) {
                    Integer before = charges.put(slot, outcome.body().length());
                    bytes = bytes + outcome.body().length() - (before == null ? 0 : before);
                }
            }
        }
    }

    /** The client is done with the slot, whose command may not have run here yet. For the loop. */
    void forget(Slot slot) {
        if (bytes == 0 && slot.outcome() != null) {
            return;
        }
        List<Task.Resumer> freed = new ArrayList<>(0);
        synchronized (this) {
            slot.forgotten = true;
            Integer charge = charges.remove(slot);
            if (charge != null) {
                bytes = bytes - charge;
                waitedAtLastLook = false;
            }
            if (bytes <= maxBytes) {
                freed.addAll(waiting.values());
                waiting.clear();
            } else if (waiting.containsKey(slot)) {
                freed.add(waiting.remove(slot));
            }
        }
        freed.forEach(Task.Resumer::resume);
    }

    boolean isSpent() {
        return bytes > maxBytes;
    }

    /** Whether commands have waited since the previous call, and the client has taken no result. */
    synchronized boolean isStuck() {
        boolean waited = waitedAtLastLook;
        waitedAtLastLook = !waiting.isEmpty();
        return waited && waitedAtLastLook;
    }

    /** All the smaller ones together stay within the bound again. */
    private boolean isLarge(Outcome outcome) {
        return outcome.body().length() > maxBytes / Limits.MAX_OPEN_CALLS;
    }
}
