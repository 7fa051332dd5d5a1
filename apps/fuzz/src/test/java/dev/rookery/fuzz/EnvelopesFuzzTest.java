package dev.rookery.fuzz;

import dev.rookery.internal.codec.CborFormats;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Peer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Commands: their envelopes, their CBOR, and what replicas make of them. */
class EnvelopesFuzzTest extends Target {
    private static final List<String> TYPES = Notes.stories().stream()
            .flatMap(List::stream)
            .map(Envelope::type)
            .distinct()
            .toList();

    @Override
    List<Parser<?>> parsers() throws Exception {
        List<List<Envelope>> stories = new ArrayList<>(Notes.stories());
        // The fuzzer starts with inputs no longer than the longest seed.
        stories.add(stories.stream().flatMap(List::stream).toList());
        return List.of(
                Parser.wire(
                        "envelope",
                        body -> Envelope.read("", body),
                        Envelope::body,
                        Notes.stories().stream().flatMap(List::stream).map(Envelope::body)),
                Parser.total(
                        "commands",
                        EnvelopesFuzzTest::submit,
                        IntStream.range(0, Rig.SETTINGS.size())
                                .boxed()
                                .flatMap(settings -> stories.stream().map(story -> seed(settings, story)))),
                CborFormats.plain(),
                CborFormats.rich(),
                CborFormats.stored());
    }

    /** Whatever the commands are, the replicas go on, and their state can be saved. */
    private static void submit(Bytes input) {
        List<Bytes> parts = Inputs.split(input);
        Rig rig = new Rig(first(parts.get(0))).start();
        Rig.Caller caller = rig.call(Peer.UNKNOWN).say(rig.hello(), new Frame.Attach(Frame.Attach.NEW));
        for (int number = 1; number < parts.size(); number++) {
            Bytes part = parts.get(number);
            Bytes body = part.length() == 0 ? part : new Bytes(part.array(), 1, part.length() - 1);
            caller.say(Rig.submit(number, TYPES.get(first(part) % TYPES.size()), body));
        }
        rig.checkSnapshot();
    }

    private static Bytes seed(int settings, List<Envelope> story) {
        return Inputs.join(Stream.concat(
                Stream.of(Parser.written(out -> out.octet(settings))),
                story.stream()
                        .map(command -> Parser.written(
                                out -> out.octet(TYPES.indexOf(command.type())).raw(command.body())))));
    }

    private static int first(Bytes part) {
        return part.length() == 0 ? 0 : Byte.toUnsignedInt(part.array()[0]);
    }
}
