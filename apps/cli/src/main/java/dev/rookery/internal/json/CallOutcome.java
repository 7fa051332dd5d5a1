package dev.rookery.internal.json;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rookery.CommandFailedException;
import dev.rookery.NotRunException;
import dev.rookery.RookeryException;
import dev.rookery.StepFailedException;
import dev.rookery.internal.config.EnumNames;

/** How a call without a result has ended. */
public enum CallOutcome {
    FAILED,
    NOT_RUN,
    UNKNOWN,
    PARTIAL;

    public static CallOutcome of(RookeryException failure) {
        if (failure instanceof CommandFailedException) {
            return FAILED;
        } else if (failure instanceof NotRunException) {
            return NOT_RUN;
        }
        return failure instanceof StepFailedException ? PARTIAL : UNKNOWN;
    }

    public ObjectNode toJson(String message) {
        return JsonNodes.object()
                .put("outcome", EnumNames.of(this))
                .put("mayHaveRun", this == UNKNOWN || this == PARTIAL)
                .put("message", message);
    }
}
