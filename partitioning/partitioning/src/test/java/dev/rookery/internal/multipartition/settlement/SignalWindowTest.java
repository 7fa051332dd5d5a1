package dev.rookery.internal.multipartition.settlement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The signals of partition 0. */
class SignalWindowTest {
    private final SignalWindow window = new SignalWindow(2, 1 << 20);
    private final List<String> sent = new ArrayList<>();

    @Test
    void aSignalPassesAPredecessorOnlyForThePartitionsThatHaveItToo() {
        SettleRule.Node first = command("first", "hot", 1);
        SettleRule.Node second = command("second", "hot", 1, 2);
        window.add(second, List.of(first));
        assertThat(sent).containsExactly("second to 1");

        window.complete(second.signals);
        assertThat(sent).containsExactly("second to 1", "second to 2");
    }

    @Test
    void aLocalCommandIsPassedOnlyIfTheReceiverSeesTheConflictBehindIt() {
        SettleRule.Node local = new SettleRule.Node(null, Footprint.writes("hot", "other"), null);
        local.roots = SignalWindow.rootsAfter(List.of(command("first", "hot", 1)));
        window.add(command("on another key", "other", 1), List.of(local));
        window.add(command("on the same key", "hot", 1), List.of(local));
        assertThat(sent).containsExactly("on the same key to 1");
    }

    @Test
    void onlyAWindowOfCommandsIsSignalledAheadOfItsPredecessors() {
        List<SettleRule.Node> run = new ArrayList<>(List.of(command("0", "hot", 1)));
        for (int i = 1; i <= 4; i++) {
            run.add(command(String.valueOf(i), "hot", 1));
            window.add(run.get(i), List.of(run.get(i - 1)));
        }
        assertThat(sent).containsExactly("1 to 1", "2 to 1");

        window.complete(run.get(1).signals);
        assertThat(sent).containsExactly("1 to 1", "2 to 1", "3 to 1");
    }

    private SettleRule.Node command(String name, String key, int... others) {
        BitSet destinations = new BitSet();
        destinations.set(0);
        Arrays.stream(others).forEach(destinations::set);
        SettleRule.Node node = new SettleRule.Node(null, Footprint.writes(key), null);
        node.roots = List.of(node);
        node.signals = new SignalWindow.Signals(others, destinations, 1, new SettleRule.Listener() {
            @Override
            public void signal(int partition) {
                sent.add(name + " to " + partition);
            }

            @Override
            public void predecessorsSettled() {
                throw new AssertionError("Only the settle rule says that.");
            }
        });
        return node;
    }
}
