package dev.rookery.internal.multipartition.settlement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConflictIndexTest {
    private static final class Command extends ConflictIndex.Member {
        final int number;

        /** The numbers of the commands that the index has found, and of those that it found for them in turn. */
        final BitSet preceding = new BitSet();

        Command(int number, Footprint footprint) {
            super(footprint);
            this.number = number;
        }
    }

    /** The runs have enough keys and readers to rebuild the table several times. */
    @Test
    void itFindsOnlyConflictingCommandsAndThroughThemAllOthers() {
        Seeds.forEach(10, random -> {
            ConflictIndex<Command> index = new ConflictIndex<>(random.nextLong());
            int keys = 1 << random.nextInt(3, 14);
            int most = random.nextInt(2, 100);
            List<Command> open = new ArrayList<>();
            List<Command> found = new ArrayList<>();
            for (int number = 0; number < 600; number++) {
                Command next = new Command(number, draw(random, keys));
                List<Command> conflicting = open.stream()
                        .filter(earlier -> earlier.footprint().conflictsWith(next.footprint()))
                        .toList();
                index.findConflicting(next.footprint(), found);
                assertThat(found).doesNotHaveDuplicates().isSubsetOf(conflicting);
                for (Command earlier : found) {
                    next.preceding.set(earlier.number);
                    next.preceding.or(earlier.preceding);
                }
                assertThat(conflicting).allMatch(earlier -> next.preceding.get(earlier.number));
                index.add(next);
                open.add(next);
                while (open.size() > most) {
                    Command chosen = open.get(random.nextInt(open.size()));
                    if (open.stream().noneMatch(earlier -> chosen.preceding.get(earlier.number))) {
                        open.remove(chosen);
                        index.remove(chosen);
                    }
                }
            }
        });
    }

    @Test
    void theLastWriterOfSomeKeysIsNoReaderAndMayWriteEverything() {
        ConflictIndex<Command> index = new ConflictIndex<>(1);
        List<Command> commands = Stream.of(
                        Footprint.writes("a", "b"), Footprint.writes("b"), Footprint.reads("a"), Footprint.everything())
                .map(footprint -> new Command(0, footprint))
                .toList();
        commands.subList(0, 3).forEach(index::add);
        assertThat(index.lastWriter(Footprint.reads("a"))).isSameAs(commands.get(0));
        assertThat(index.lastWriter(Footprint.reads("a", "b"))).isSameAs(commands.get(1));
        assertThat(index.lastWriter(Footprint.reads("c"))).isNull();

        index.add(commands.get(3));
        assertThat(index.lastWriter(Footprint.reads("a"))).isSameAs(commands.get(3));
        commands.forEach(index::remove);
        assertThat(index.lastWriter(Footprint.reads("a"))).isNull();
    }

    private static Footprint draw(RandomGenerator random, int keys) {
        if (random.nextInt(100) == 0) {
            return random.nextBoolean() ? Footprint.everything() : Footprint.readsEverything();
        }
        return Footprint.of(
                Stream.generate(() -> new Footprint.Entry("k" + random.nextInt(keys), null, random.nextBoolean()))
                        .limit(random.nextInt(8))
                        .toArray(Footprint.Entry[]::new));
    }
}
