package dev.rookery.internal.oracle;

import dev.rookery.Command;
import java.util.Collections;
import java.util.List;

/** Plans for tests in other packages. */
public final class Plans {
    private Plans() {}

    /** The command with which a leader of the location oracle logs its first plan. */
    public static Command<Void> first(List<String> keys, int target) {
        return new DynaStarOracle.SetPlan(1, List.of(), false, keys, Collections.nCopies(keys.size(), target), "");
    }
}
