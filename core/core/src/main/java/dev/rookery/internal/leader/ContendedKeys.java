package dev.rookery.internal.leader;

import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.protocol.Envelope;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * A leader's memory of the keys on which commands of a type needed more keys again after they had been widened. The
 * next such commands are exclusive from their first run on. Each repeated miss pays for a fixed number of them, so the
 * commands run side by side again soon after the contention ends. The memory is only a hint: what the leader makes of
 * it is logged. For the event loop only.
 */
final class ContendedKeys {
    /** Under lasting contention, about one command in this many takes the long way, and so renews the credit. */
    static final int CREDIT_PER_MISS = 64;

    static final int MAX_CREDIT = 4096;
    static final int MAX_KEYS = 4096;
    static final long FORGET_MILLIS = 10_000;

    /** So that one large footprint does not evict all other keys. */
    private static final int MAX_KEYS_PER_COMMAND = 64;

    private final LongSupplier monotonicMillis;

    /** How many more commands become exclusive, by a hash of type and key. The least recently used comes first. */
    private final LinkedHashMap<Long, Integer> credits = new LinkedHashMap<>(16, 0.75f, true);

    /** The service's command types bound this set. */
    private final Set<String> types = new HashSet<>();

    private long lastMissMillis;

    ContendedKeys(LongSupplier monotonicMillis) {
        this.monotonicMillis = monotonicMillis;
    }

    /**
     * Adds credit for the type and the keys of a command that has needed more keys twice: one whose rerun has missed, or
     * one that its client has sent as exclusive.
     */
    void addCredit(Envelope command) {
        forgetIfOld();
        lastMissMillis = monotonicMillis.getAsLong();
        types.add(command.type());
        for (int i = 0; i < keyCountOf(command); i++) {
            credits.merge(hashOf(command, i), CREDIT_PER_MISS, (had, more) -> Math.min(MAX_CREDIT, had + more));
            if (credits.size() > MAX_KEYS) {
                credits.remove(credits.keySet().iterator().next());
            }
        }
    }

    /** False if {@link #tryMakeExclusive} is false for every command of these types. */
    boolean hasAnyOf(List<String> commandTypes) {
        forgetIfOld();
        return !credits.isEmpty() && commandTypes.stream().anyMatch(types::contains);
    }

    /** Whether the command should be exclusive. If so, it uses up credit. */
    boolean tryMakeExclusive(Envelope command) {
        if (!command.mayBeExclusive()) {
            return false;
        }
        forgetIfOld();
        boolean isContended = false;
        for (int i = 0; i < keyCountOf(command); i++) {
            long hash = hashOf(command, i);
            isContended |= credits.containsKey(hash);
            credits.computeIfPresent(hash, (same, credit) -> credit == 1 ? null : credit - 1);
        }
        return isContended;
    }

    private void forgetIfOld() {
        if (!types.isEmpty() && monotonicMillis.getAsLong() - lastMissMillis > FORGET_MILLIS) {
            credits.clear();
            types.clear();
        }
    }

    private static int keyCountOf(Envelope command) {
        return Math.min(command.footprint().keyCount(), MAX_KEYS_PER_COMMAND);
    }

    private static long hashOf(Envelope command, int keyIndex) {
        return Hashes.of(
                command.type().hashCode(), command.footprint().key(keyIndex).hashCode());
    }
}
