package dev.rookery.internal.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class EmptyRangesTest {
    private final EmptyRanges ranges = new EmptyRanges(1000);

    @Test
    void rangesThatTouchAreSkippedAsOneInBothDirections() {
        ranges.add(range(10, 20, false), 0);
        ranges.add(range(30, 40, false), 0);
        ranges.add(range(20, 30, true), 0);

        assertThat(ranges.trim(range(15, 99, false)).from()).containsExactly(40);
        assertThat(ranges.trim(range(0, 40, true)).to()).containsExactly(10);
        assertThat(ranges.trim(range(9, 99, false)).from()).containsExactly(9);
        assertThat(ranges.trim(range(0, 41, true)).to()).containsExactly(41);
    }

    @Test
    void aKeyThatIsInsertedDuringTheScanIsNotSkipped() {
        long before = ranges.insertions();
        ranges.inserted(new byte[] {15});

        ranges.add(range(10, 20, false), before);

        assertThat(ranges.trim(range(10, 99, false)).from()).containsExactly(15);
    }

    @Test
    void aScanThatHasMissedTooManyInsertionsTeachesNothing() {
        long before = ranges.insertions();
        ranges.inserted(new byte[] {15});
        for (int i = 0; i < 5000; i++) {
            ranges.inserted(new byte[] {50});
        }

        ranges.add(range(10, 20, false), before);

        assertThat(ranges.trim(range(10, 99, false)).from()).containsExactly(10);
    }

    @Test
    void rangesAreForgottenWhenTheyOutgrowTheirBound() {
        for (int i = 0; i < 100; i += 2) {
            ranges.add(range(i, i + 1, false), 0);
        }

        assertThat(ranges.trim(range(0, 99, false)).from()).containsExactly(0);
    }

    private static KeyRange range(int from, int to, boolean descending) {
        return new KeyRange(new byte[] {(byte) from}, new byte[] {(byte) to}, descending);
    }
}
