package dev.rookery.internal.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StandbyRunnerTest {
    @Test
    void aLoggedWriteOfAKeyThatTheOracleDoesNotKnowIsUndoneAndAsksForARepair() {
        EffectRecorder recorder = new EffectRecorder(new LocalView(new ObjectStore()), false);
        recorder.set("7", "", ByteSlice.of(new byte[] {1}));
        recorder.set("new", "", ByteSlice.of(new byte[] {1}));
        Encoder calls = new Encoder();
        recorder.write(calls);
        List<String> faults = new ArrayList<>();
        Envelope command = CommandType.of(Counters.Crash.class).envelope(new Counters.Crash());
        StandbyRunner runner =
                new StandbyRunner(new Invocation(command, 0, 0, Invocation.NO_CALLER), true, faults::add);
        runner.supply(new Effects(Outcome.NOTHING, Map.of(), calls.done()));
        ObjectStore store = new ObjectStore();
        LocalView view = new LocalView(store);
        view.checkWrittenKeys(Integer::parseInt);

        runner.run(() -> view, false, views -> Outcome.NOTHING);
        view.commit();

        assertThat(faults).singleElement().asString().contains("fails with this build", "\"new\"");
        assertThat(store.reader().has("7")).isFalse();
    }
}
