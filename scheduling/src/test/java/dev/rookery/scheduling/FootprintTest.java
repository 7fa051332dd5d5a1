package dev.rookery.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint.Entry;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FootprintTest {
    private static final List<String> KEYS = List.of("", "a", "ab", "b");
    private static final List<String> NAMES = Arrays.asList(null, "", "x");

    @Test
    void footprintsConflictWhenTheyShareAKeyThatOneWrites() {
        Seeds.forEach(2000, random -> {
            Entry[] ones = entries(random);
            Entry[] others = entries(random);
            boolean expected = Stream.of(ones)
                    .anyMatch(one -> Stream.of(others)
                            .anyMatch(other -> one.key().equals(other.key()) && (one.writes() || other.writes())));
            assertThat(Footprint.of(ones).conflictsWith(Footprint.of(others))).isEqualTo(expected);
        });
    }

    @Test
    void anAccessIsAllowedWhenSomeEntryCoversIt() {
        Seeds.forEach(500, random -> {
            Entry[] entries = entries(random);
            Footprint footprint = Footprint.of(entries);
            for (Entry access : entries(random)) {
                boolean expected = Stream.of(entries)
                        .anyMatch(entry -> entry.key().equals(access.key())
                                && (entry.name() == null || entry.name().equals(access.name()))
                                && (entry.writes() || !access.writes()));
                assertThat(footprint.allows(access.key(), access.name(), access.writes()))
                        .as("%s allows %s", footprint, access)
                        .isEqualTo(expected);
            }
        });
    }

    @Test
    void aUnionIsTheFootprintOfAllEntriesInAnyOrder() {
        Seeds.forEach(500, random -> {
            Entry[] ones = entries(random);
            Entry[] others = entries(random);
            Footprint all = Footprint.of(
                    Stream.concat(Stream.of(others), Stream.of(ones)).toArray(Entry[]::new));
            assertThat(Footprint.of(ones).and(Footprint.of(others)))
                    .isEqualTo(all)
                    .hasSameHashCodeAs(all);
        });
    }

    @Test
    void keysAreListedOnceInOrderAndWrittenIfAnyEntryWrites() {
        Footprint footprint = Footprint.reads("b", "a", "b").and(Footprint.writesObject("b", "x"));
        assertThat(IntStream.range(0, footprint.keyCount()).mapToObj(footprint::key))
                .containsExactly("a", "b");
        assertThat(footprint.writesKey(0)).isFalse();
        assertThat(footprint.writesKey(1)).isTrue();
        assertThat(footprint.isReadOnly()).isFalse();
        assertThat(footprint).hasToString("[reads a, reads b, writes b/x]");
    }

    @Test
    void writingAKeyAbsorbsReadingIt() {
        assertThat(Footprint.reads(List.of("a")).and(Footprint.writes(List.of("a"))))
                .isEqualTo(Footprint.writes("a"))
                .isNotEqualTo(Footprint.reads("a"));
    }

    @Test
    void differentObjectsUnderOneKeyStillConflict() {
        assertThat(Footprint.writesObject("a", "x").conflictsWith(Footprint.readsObject("a", "y")))
                .isTrue();
    }

    @Test
    void everythingConflictsWithAllAndReadingEverythingWithWriters() {
        Footprint scan = Footprint.readsEverything();
        for (Footprint other :
                List.of(Footprint.of(), Footprint.reads("a"), Footprint.writes("a"), scan, Footprint.everything())) {
            assertThat(Footprint.everything().conflictsWith(other)).isTrue();
            assertThat(other.conflictsWith(Footprint.everything())).isTrue();
            assertThat(scan.conflictsWith(other)).isEqualTo(!other.isReadOnly());
            assertThat(other.conflictsWith(scan)).isEqualTo(!other.isReadOnly());
        }
    }

    @Test
    void readingEverythingAllowsNoWriteUntilAUnionWidensIt() {
        Footprint scan = Footprint.readsEverything();
        assertThat(scan.allows("a", "x", false)).isTrue();
        assertThat(scan.allows("a", "x", true)).isFalse();
        assertThat(scan.and(Footprint.reads("a"))).isEqualTo(scan).isNotEqualTo(Footprint.of());
        assertThat(Footprint.writes("a").and(scan)).isEqualTo(Footprint.everything());
        assertThat(Footprint.everything().allows("b", null, true)).isTrue();
    }

    @Test
    void itNeitherChangesNorKeepsTheCallersArray() {
        Entry b = new Entry("b", null, true);
        Entry a = new Entry("a", null, true);
        Entry[] entries = {b, a};
        Footprint footprint = Footprint.of(entries);
        assertThat(entries).containsExactly(b, a);
        entries[0] = a;
        assertThat(footprint.entries()).containsExactly(a, b);
    }

    @Test
    void nullKeysAndNamesAreRefused() {
        assertThatNullPointerException()
                .isThrownBy(() -> Footprint.writes("a", null))
                .withMessageContaining("key");
        assertThatNullPointerException().isThrownBy(() -> Footprint.readsObject("a", null));
    }

    private static Entry[] entries(RandomGenerator random) {
        return Stream.generate(() -> new Entry(
                        KEYS.get(random.nextInt(KEYS.size())),
                        NAMES.get(random.nextInt(NAMES.size())),
                        random.nextInt(3) == 0))
                .limit(random.nextInt(6))
                .toArray(Entry[]::new);
    }
}
