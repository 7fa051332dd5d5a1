package dev.rookery.internal.multipartition.lookahead;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.table.RowNames;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LookaheadAnswerTest {
    private static final int NAMES = 300;
    private static final String TABLE = RowNames.MARKER + "t:";

    private final LocalView owner = new LocalView(new ObjectStore());

    @Test
    void answersFitTheirLimitAndTellOnlyWhatTheStoreHolds() {
        SplittableRandom random = new SplittableRandom(1);
        for (String prefix : List.of("", TABLE)) {
            random.ints(NAMES, 0, NAMES)
                    .forEach(name -> owner.set("k", prefix + name, ByteSlice.of(new byte[1 + name % 50])));
        }
        owner.commit();

        for (int trial = 0; trial < 100; trial++) {
            String prefix = random.nextBoolean() ? "" : TABLE;
            KnownObjects known = new KnownObjects();
            for (int round = 0; round < 5; round++) {
                List<LookaheadRequest.Read> reads = IntStream.range(0, random.nextInt(1, 6))
                        .mapToObj(unused -> draw(random, prefix))
                        .toList();
                boolean hasRoom = random.nextBoolean();
                int maxBytes = hasRoom ? 1 << 20 : random.nextInt(4000);
                ByteSlice answer = answer(round, reads, Footprint.reads("k"), maxBytes);
                known.addAll(answer);

                assertThat(answer.length()).isLessThanOrEqualTo(maxBytes);
                reads.forEach(
                        read -> assertThat(isKnown(known, read) || !hasRoom).isTrue());
                for (int probe = 0; probe < 20; probe++) {
                    isKnown(known, draw(random, prefix));
                }
            }
        }
    }

    @Test
    void extraRowsComeOnlyFromAKeyThatTheFootprintCoversWhole() {
        owner.set("k", TABLE + 2, ByteSlice.of(new byte[1]));
        owner.commit();
        List<LookaheadRequest.Read> reads = List.of(new LookaheadRequest.Get("k", TABLE + 1));
        KnownObjects known = new KnownObjects();

        known.addAll(answer(1, reads, Footprint.readsObject("k", TABLE + 1), 1 << 20));
        assertThat(known.get("k", TABLE + 2)).isNull();

        known.addAll(answer(1, reads, Footprint.reads("k"), 1 << 20));
        assertThat(known.get("k", TABLE + 2)).isEqualTo(owner.get("k", TABLE + 2));
        assertThat(known.get("k", "")).isNull();
    }

    private ByteSlice answer(int round, List<LookaheadRequest.Read> reads, Footprint footprint, int maxBytes) {
        LookaheadRequest request = new LookaheadRequest(round);
        reads.forEach(request::add);
        return LookaheadAnswer.to(LookaheadRequest.withHeader(round, 0, request.encode()), footprint, owner, maxBytes);
    }

    /** Also compares what is known with the store. */
    private boolean isKnown(KnownObjects known, LookaheadRequest.Read read) {
        if (read instanceof LookaheadRequest.Get get) {
            ByteSlice found = known.get("k", get.name());
            assertThat(found).isIn(null, Objects.requireNonNullElse(owner.get("k", get.name()), ByteSlice.EMPTY));
            return found != null;
        }
        NameRange range = ((LookaheadRequest.Scan) read).range();
        KnownObjects.Scan scan = known.scan("k", range);
        NavigableMap<String, ByteSlice> found = scan.found();
        if (scan.rest() != null) {
            found.putAll(owner.scan("k", scan.rest()));
        }
        assertThat(found).isEqualTo(owner.scan("k", range));
        return scan.rest() == null;
    }

    private static LookaheadRequest.Read draw(SplittableRandom random, String prefix) {
        String name = prefix + random.nextInt(NAMES);
        return random.nextBoolean()
                ? new LookaheadRequest.Get("k", name)
                : new LookaheadRequest.Scan(
                        "k",
                        new NameRange(
                                random.nextInt(4) == 0 ? prefix : name,
                                prefix + (random.nextBoolean() ? "z" : random.nextInt(NAMES)),
                                random.nextInt(random.nextBoolean() ? 3 : 150),
                                random.nextBoolean()));
    }
}
