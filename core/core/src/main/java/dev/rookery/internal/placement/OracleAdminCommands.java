package dev.rookery.internal.placement;

import dev.rookery.Command;
import dev.rookery.Repartitioned;
import org.jspecify.annotations.Nullable;

/**
 * An operator's commands to the location oracle. Each is resent until its result says that it is done, so none can be
 * lost.
 */
public final class OracleAdminCommands {
    private OracleAdminCommands() {}

    /**
     * Asks for a plan. The result is null until the plan has been applied; the command fails if the policy has thrown.
     */
    public record Repartition(long token) implements Command<@Nullable Repartitioned> {}
}
