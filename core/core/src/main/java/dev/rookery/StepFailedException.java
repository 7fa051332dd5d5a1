package dev.rookery;

import dev.rookery.internal.util.MessageText;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/** Some steps of an {@link Independent} command have no result. All others took effect. */
public final class StepFailedException extends RookeryException {
    private final TreeMap<String, String> reasons;

    public StepFailedException(SortedMap<String, String> reasons) {
        super("The step on the key " + MessageText.quote(reasons.firstKey())
                + (reasons.size() > 1 ? ", and " + (reasons.size() - 1) + " more," : "") + " has no result: "
                + reasons.get(reasons.firstKey()));
        this.reasons = new TreeMap<>(reasons);
    }

    /**
     * The reason for each key whose step has no result. A step that threw was undone; a step whose result was too large
     * to return was not.
     */
    public SortedMap<String, String> reasons() {
        return Collections.unmodifiableSortedMap(reasons);
    }
}
