package dev.rookery.internal.placement;

import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.Repartitioned;
import java.util.List;
import java.util.stream.IntStream;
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

    /**
     * Adds a partition, or drains and retires it. The result says whether that is done.
     *
     * @param others the cluster's other partitions, of which one must stay
     */
    public record Resize(int partition, boolean adds, List<Node> nodes, List<Integer> others)
            implements Command<Boolean> {
        public static Resize add(int partition, List<Node> nodes) {
            return new Resize(partition, true, nodes, List.of());
        }

        public static Resize remove(int partition, List<Node> nodes, IntStream members) {
            return new Resize(
                    partition,
                    false,
                    nodes,
                    members.filter(other -> other != partition).boxed().toList());
        }
    }
}
