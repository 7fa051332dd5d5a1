package dev.rookery.internal.placement;
import dev.rookery.Command;
import java.util.List;
import dev.rookery.Node;
import org.jspecify.annotations.Nullable;
import dev.rookery.Repartitioned;

/** An operator's commands to the location oracle. Each is sent again until it says that it is done, so none can be lost. */
public final class Orders {
    private Orders() {}

    /** Asks for a plan. The result is null until that is in force. */
    public record Repartition(long token) implements Command<@Nullable Repartitioned> {}

    /** Adds a partition with these nodes, or with none drains and retires it. The result says whether that is done. */
    public record Resize(int partition, List<Node> nodes) implements Command<Boolean> {
        public boolean adds() {
            return !nodes.isEmpty();
        }
    }
}
