package dev.rookery.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SentCallsTest {
    private static final Envelope COMMAND = new Envelope("a", Footprint.of(), ByteSlice.EMPTY);

    @Test
    void aVisitorThatAsksForNumbersSeesEachCallOnce() {
        SentCalls sent = new SentCalls();
        for (int i = 0; i < 5; i++) {
            sent.add(call());
        }
        sent.remove(2);
        sent.remove(4);
        List<Long> visited = new ArrayList<>();

        sent.forEach((call, number) -> {
            visited.add(number);
            assertThat(sent.numbersBelow(5)).containsExactly(1L, 3L);
        });

        assertThat(visited).containsExactly(1L, 3L, 5L);
    }

    @Test
    void itBehavesLikeASortedMapWhateverCallsStayOpen() {
        Seeds.forEach(40, random -> {
            SentCalls sent = new SentCalls();
            TreeMap<Long, Call> model = new TreeMap<>();
            int window = 1 + random.nextInt(200);
            int scanEvery = 1 + random.nextInt(500);
            long last = 0;
            for (int step = 0; step < 2000; step++) {
                if (random.nextInt(2 * window) >= model.size()) {
                    Call call = call();
                    model.put(++last, call);
                    assertThat(sent.add(call)).isEqualTo(last);
                }
                long near = random.nextInt(20) == 0 ? random.nextLong(last + 2) : last + 1 - random.nextInt(window + 1);
                long number = random.nextInt(100) == 0 ? random.nextLong() : near;
                assertThat(sent.remove(number)).isSameAs(model.remove(number));
                assertThat(sent.size()).isEqualTo(model.size());
                if (random.nextInt(scanEvery) == 0) {
                    assertThat(sent.numbersBelow(near))
                            .isEqualTo(List.copyOf(model.headMap(near).keySet()));
                }
                if (random.nextInt(1000) == 0) {
                    assertThat(sent.removeAll()).isEqualTo(List.copyOf(model.values()));
                    model.clear();
                }
            }
            assertThat(sent.numbersOf(call -> true)).isEqualTo(List.copyOf(model.keySet()));
        });
    }

    private static Call call() {
        return new Call(COMMAND, false, 0) {
            @Override
            protected void answered(Outcome outcome) {}

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {}
        };
    }
}
