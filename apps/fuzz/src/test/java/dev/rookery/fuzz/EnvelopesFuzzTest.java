package dev.rookery.fuzz;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CborFormats;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.transport.PeerIdentity;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Commands: their envelopes, their CBOR, and what replicas make of them. */
class EnvelopesFuzzTest extends FuzzTarget {
    private static final List<String> TYPES = FuzzService.stories().stream()
            .flatMap(List::stream)
            .map(Envelope::type)
            .distinct()
            .toList();

    @Override
    List<FuzzedParser<?>> parsers() throws Exception {
        List<List<Envelope>> stories = new ArrayList<>(FuzzService.stories());
        // The fuzzer starts with inputs no longer than the longest seed.
        stories.add(stories.stream().flatMap(List::stream).toList());
        return List.of(
                FuzzedParser.wire(
                        "envelope",
                        body -> Envelope.read("", body),
                        Envelope::body,
                        FuzzService.stories().stream().flatMap(List::stream).map(Envelope::body)),
                FuzzedParser.total(
                        "commands",
                        EnvelopesFuzzTest::submit,
                        IntStream.range(0, FuzzCluster.SETTINGS.size())
                                .boxed()
                                .flatMap(settings -> stories.stream().map(story -> seed(settings, story)))),
                CborFormats.plain(),
                CborFormats.rich(),
                CborFormats.stored());
    }

    /** Whatever the commands are, the replicas go on, and their state can be saved. */
    private static void submit(ByteSlice input) {
        List<ByteSlice> parts = Inputs.split(input);
        FuzzCluster rig = new FuzzCluster(first(parts.get(0))).start();
        FuzzCluster.Caller caller = rig.call(PeerIdentity.UNKNOWN).say(rig.hello(), new Frame.Attach(Frame.Attach.NEW));
        for (int number = 1; number < parts.size(); number++) {
            ByteSlice part = parts.get(number);
            ByteSlice body = part.length() == 0 ? part : new ByteSlice(part.array(), 1, part.length() - 1);
            caller.say(FuzzCluster.submit(number, TYPES.get(first(part) % TYPES.size()), body));
        }
        rig.checkSnapshot();
    }

    private static ByteSlice seed(int settings, List<Envelope> story) {
        return Inputs.join(Stream.concat(
                Stream.of(FuzzedParser.written(out -> out.octet(settings))),
                story.stream()
                        .map(command -> FuzzedParser.written(
                                out -> out.octet(TYPES.indexOf(command.type())).raw(command.body())))));
    }

    private static int first(ByteSlice part) {
        return part.length() == 0 ? 0 : Byte.toUnsignedInt(part.array()[0]);
    }
}
