package dev.rookery.internal.release;

import static dev.rookery.internal.release.RollingCluster.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.Row;
import dev.rookery.StateMachine;
import dev.rookery.Table;
import dev.rookery.internal.log.LogRecord;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowMigrationReleaseTest {
    /** Returns how many numbers there then are. */
    record Add(int number) implements Command<Integer> {}

    record Entry(int number) {}

    static final class Numbers extends PRObject {
        List<Integer> all = new ArrayList<>();
    }

    static final class WithList extends StateMachine {
        WithList() {
            stores(Numbers.class);
            on(Add.class, add -> {
                List<Integer> all = write(Numbers.class, "k").all;
                all.add(add.number());
                return all.size();
            });
        }
    }

    static final class WithTable extends StateMachine {
        private static final Table<Integer, Entry> ENTRIES = Table.of("entries", Integer.class, Entry.class);

        WithTable() {
            migrates(
                    Numbers.class,
                    ENTRIES,
                    (key, name, old) -> old.all.stream()
                            .map(number -> new Row<>(number, new Entry(number)))
                            .toList());
            on(Add.class, add -> {
                rows(ENTRIES, "k").put(add.number(), new Entry(add.number()));
                return (int) rows(ENTRIES, "k").stream().count();
            });
        }
    }

    private final RollingCluster cluster = new RollingCluster(WithList::new);

    @Test
    void objectsBecomeRowsAtTheActivationAlsoIfTheyWereWrittenDuringTheRelease() {
        cluster.call(new Add(1));
        cluster.restart(1, new WithTable());
        cluster.call(new Add(2));

        cluster.restart(2, new WithTable());

        assertThat(cluster.call(new Add(3))).isEqualTo(3);
        cluster.pass(5 * TIMEOUT_MILLIS);
        assertThat(cluster.objects(0)).isEqualTo(cluster.objects(1)).hasSize(3).doesNotContainKey("k/");
    }

    @Test
    void aMigrationThatFailsKeepsItsBuildAStandby() {
        cluster.call(new Add(1));
        cluster.call(new Add(1));

        cluster.restart(1, new WithTable());
        cluster.restart(2, new WithTable());

        assertThat(cluster.call(new Add(1))).isEqualTo(3);
        assertThat(cluster.logged(LogRecord.Suspend.class)).isEmpty();
        assertThat(cluster.replica(1).status().problem()).contains("Two rows would be stored");
    }
}
