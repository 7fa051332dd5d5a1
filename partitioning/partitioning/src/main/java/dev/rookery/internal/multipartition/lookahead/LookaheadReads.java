package dev.rookery.internal.multipartition.lookahead;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.LookaheadControl;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.multipartition.execution.RemoteObjectsMissed;
import dev.rookery.internal.store.NameRange;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * One run's reads of objects that were not prefetched, and that not every partition that runs the handler holds. From
 * the read at which {@link LookaheadPolicy} says so, the run is a lookahead. It then waits for nothing and sends nothing: it
 * collects its reads by owner, and gets {@link Guesses} for what is not known.
 */
public final class LookaheadReads implements LookaheadControl {
    private static final int MAX_CALLS = 1 << 17;

    /** Ends a loop over objects that the run already has, such as a chain that a stand-in has made a cycle. */
    private static final int MAX_CALLS_BETWEEN_READS = 2048;

    private static final int NOT_STARTED = -1;

    private final LookaheadPolicy policy;
    private final int self;
    private final TransactionView local;
    private final Guesses guesses;
    private final Map<Integer, LookaheadRequest> requests = new HashMap<>();
    private boolean mayGuess = true;
    private int reads;

    /**
     * The fetched objects that the run has used, by which extra rows are measured. Within a lookahead only scans count:
     * gets are found there without extra rows.
     */
    private int rows;

    private int start = NOT_STARTED;
    private int calls;
    private int callsAtLastRead;
    private boolean isStopped;

    /** @param local gives this partition's objects, for which a lookahead needs no guess */
    public LookaheadReads(LookaheadPolicy policy, int self, TransactionView local) {
        this.policy = policy;
        this.self = self;
        this.local = local;
        this.guesses = new Guesses(policy.usesStandIns());
    }

    /**
     * Returns the object's encoding, which is empty if there is no object.
     *
     * @param plain makes a remote read of the object
     */
    public ByteSlice get(int owner, String key, String name, Supplier<ByteSlice> plain) {
        int position = next();
        ByteSlice encoded = isPlain(position) ? plain.get() : policy.known.get(key, name);
        if (encoded == null && !looksAhead(position, owner)) {
            encoded = plain.get();
        } else if (encoded == null) {
            request(owner, new LookaheadRequest.Get(key, name));
            if (owner != self) {
                return guesses.get(name);
            }
            encoded = Objects.requireNonNullElse(local.get(key, name), ByteSlice.EMPTY);
        }
        guesses.note(name, encoded);
        rows += isLookahead() ? 0 : 1;
        return encoded;
    }

    /** As {@link #get}, for a range. */
    public NavigableMap<String, ByteSlice> scan(
            int owner, String key, NameRange range, Supplier<NavigableMap<String, ByteSlice>> plain) {
        int position = next();
        KnownObjects.Scan known =
                isPlain(position) ? new KnownObjects.Scan(plain.get(), null) : policy.known.scan(key, range);
        NavigableMap<String, ByteSlice> found = known.found();
        NameRange rest = known.rest();
        if (rest != null && !looksAhead(position, owner)) {
            found = plain.get();
            rest = null;
        }
        rows += found.size();
        if (rest != null) {
            request(owner, new LookaheadRequest.Scan(key, rest));
            if (owner != self) {
                return guesses.scan(key, range, found);
            }
            found.putAll(local.scan(key, rest));
        }
        guesses.note(key, range, found);

        return found;
    }

    @Override
    public void forbidGuesses() {
        mayGuess = false;
    }

    @Override
    public void countCall() {
        if (isLookahead() && (isStopped || ++calls > MAX_CALLS || calls - callsAtLastRead > MAX_CALLS_BETWEEN_READS)) {
            throw stop();
        }
    }

    @Override
    public void handlerReturned() {
        if (isLookahead()) {
            throw new RemoteObjectsMissed();
        }
    }

    boolean isLookahead() {
        return start != NOT_STARTED;
    }

    /** Call once, after a lookahead. Returns how many objects the run has used that the one before did not. */
    int end() {
        return policy.ended(start, rows, guesses.haveStandInsFailed());
    }

    /** The encoded reads of that partition's objects, which are empty if there were none. */
    ByteSlice requestTo(int owner) {
        LookaheadRequest request = requests.get(owner);
        return request == null ? ByteSlice.EMPTY : request.encode();
    }

    private int next() {
        callsAtLastRead = calls;
        countCall();
        return reads++;
    }

    private boolean isPlain(int position) {
        return !isLookahead() && policy.isPlain(position);
    }

    private boolean looksAhead(int position, int owner) {
        if (!isLookahead() && policy.startsLookahead(position, owner)) {
            start = position;
        }
        return isLookahead();
    }

    private void request(int owner, LookaheadRequest.Read read) {
        LookaheadRequest request = requests.computeIfAbsent(owner, unused -> new LookaheadRequest(policy.rounds()));
        if (!request.add(read) || (owner != self && !mayGuess)) {
            throw stop();
        }
    }

    private RemoteObjectsMissed stop() {
        isStopped = true;
        return new RemoteObjectsMissed();
    }
}
