package dev.rookery.internal.cli;

import dev.rookery.Admin;
import dev.rookery.Repartitioned;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

@CommandLine.Command(
        name = "repartition",
        description =
                "Makes the location oracle plan a placement now, waits until it is applied, and reports what moved.",
        sortOptions = false)
final class RepartitionCommand implements Callable<Integer> {
    @Mixin
    final AdminOptions cluster = new AdminOptions();

    @Override
    public Integer call() {
        Repartitioned done = cluster.ask(Admin::repartition);
        String moved = switch (done.movedKeys()) {
            case 0 -> "Nothing was worth moving";
            case 1 -> "Moved 1 key";
            default -> "Moved " + done.movedKeys() + " keys";
        };
        return cluster.print(done, moved + ". The epoch is " + done.epoch() + ".");
    }
}
