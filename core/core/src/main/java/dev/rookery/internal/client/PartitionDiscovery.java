package dev.rookery.internal.client;

import dev.rookery.Node;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.transport.EventLoop;
import java.util.List;
import java.util.stream.IntStream;

/**
 * When a partition cannot be reached, asks the other partitions' replicas, one at a time, which partitions the cluster
 * has.
 */
final class PartitionDiscovery {
    private final EventLoop loop;
    private final AddressBook book;
    private boolean throttled;
    private int nextIndex;

    PartitionDiscovery(EventLoop loop, AddressBook book) {
        this.loop = loop;
        this.book = book;
    }

    void discover(int unreachable) {
        List<Node> others = IntStream.concat(
                        book.layout().stream(), IntStream.range(0, book.config().partitionBound()))
                .distinct()
                .filter(partition -> partition != unreachable)
                .boxed()
                .flatMap(partition -> book.candidates(partition).stream())
                .toList();
        if (throttled || others.isEmpty() || !book.mayResize()) {
            return;
        }
        throttled = true;
        OneShotRpc.ask(
                loop,
                book.config(),
                others.get(Math.floorMod(nextIndex++, others.size())),
                new AdminFrame.AskPartitions(),
                answer -> {
                    loop.schedule(book.config().leaderTimeout().toMillis() / 4, () -> throttled = false);
                    if (answer instanceof AdminFrame.Partitions partitions) {
                        book.learn(partitions.layout());
                    }
                });
    }
}
