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
    private boolean resting;
    private int turn;

    PartitionDiscovery(EventLoop loop, AddressBook book) {
        this.loop = loop;
        this.book = book;
    }

    void askAround(int silent) {
        List<Node> others = IntStream.concat(
                        book.layout().stream(), IntStream.range(0, book.config().partitionBound()))
                .distinct()
                .filter(partition -> partition != silent)
                .boxed()
                .flatMap(partition -> book.candidates(partition).stream())
                .toList();
        if (resting || others.isEmpty()) {
            return;
        }
        resting = true;
        OneShotRpc.ask(
                loop,
                book.config(),
                others.get(Math.floorMod(turn++, others.size())),
                new AdminFrame.AskPartitions(),
                answer -> {
                    loop.schedule(book.config().leaderTimeout().toMillis() / 4, () -> resting = false);
                    if (answer instanceof AdminFrame.Partitions partitions) {
                        book.learn(partitions.layout());
                    }
                });
    }
}
