package dev.rookery.internal.crossing;

import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.placement.Survey;
import dev.rookery.internal.replica.Job;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Invocation;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Answers a {@link Survey}. It reads what this partition has, whoever owns the keys. */
final class SurveyJob extends Job {
    private final Survey survey;
    private final boolean moving;
    private final boolean bound;

    /** The flags are as in {@link Survey.Report}. */
    SurveyJob(Site site, Invocation invocation, Slot slot, boolean moving, boolean bound) {
        super(site, invocation, slot);
        this.survey = Survey.of(invocation.envelope());
        this.moving = moving;
        this.bound = bound;
    }

    @Override
    protected Status attempt(Resumer resumer) {
        Footprint keys = survey.footprint();
        boolean ofSlots = !survey.slots().isEmpty();
        List<Long> sizes = new ArrayList<>();
        long total = 0;
        for (int i = 0; i < (ofSlots ? survey.slots().size() : keys.keyCount()) && total < survey.maxBytes(); i++) {
            long bytes = weigh(
                    ofSlots
                            ? site.store()
                                    .keysOn(survey.slots().get(i))
                                    .filter(key -> !placement().isStray(key))
                            : Stream.of(keys.key(i)));
            sizes.add(bytes);
            total += bytes;
        }
        return finish(new Survey.Report(placement().epoch(), moving, bound, sizes).outcome());
    }

    private long weigh(Stream<String> keys) {
        LongAdder bytes = new LongAdder();
        try {
            keys.forEach(key -> site.store()
                    .forEachUnder(
                            key,
                            (same, name, object) -> bytes.add((long) key.length()
                                    + name.length()
                                    + site.service().encode(object).length())));
            return bytes.sum();
        } catch (CodecException e) {
            return Survey.UNMOVABLE;
        }
    }
}
