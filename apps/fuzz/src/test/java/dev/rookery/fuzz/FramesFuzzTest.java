package dev.rookery.fuzz;

import dev.rookery.Execution;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bftsmart.EngineFormats;
import dev.rookery.internal.crossing.CrossingFormats;
import dev.rookery.internal.oracle.OracleFormats;
import dev.rookery.internal.placement.Change;
import dev.rookery.internal.placement.Detour;
import dev.rookery.internal.placement.Farewell;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.Survey;
import dev.rookery.internal.replica.LogFormats;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Requests;
import dev.rookery.internal.wire.Turn;
import dev.rookery.internal.wire.Upkeep;
import dev.rookery.internal.wire.WireTest;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Frames, all that they carry, and log entries. */
class FramesFuzzTest extends Target {
    private static final int SEEDS_OF_A_KIND = 12;
    private static final Placement PLACEMENT = Placement.initial(PartitioningOracle.byHash(), Rig.SETTINGS.get(0));

    @Override
    List<Parser<?>> parsers() {
        List<Frame> sent = new ArrayList<>();
        List<Bytes> logged = new ArrayList<>();
        Rig.tellStories((rig, settings) -> {
            sent.addAll(rig.sent);
            logged.addAll(rig.logged);
        });
        List<Frame> kinds = WireTest.frames(new Random(1));
        Placement moved = PLACEMENT.after(Change.Move.ofKeys(new TreeMap<>(Map.of("a", 0, "b", 0, "c", 1, "d", 1))));
        return List.of(
                Parser.wire(
                        "frame",
                        FramesFuzzTest::frame,
                        FramesFuzzTest::bytes,
                        kinds.stream().map(FramesFuzzTest::bytes)),
                Parser.total("conversation", FramesFuzzTest::converse, conversations()),
                Parser.wire(
                        "outcome", FramesFuzzTest::outcome, outcome -> Parser.written(outcome::write), outcomes(sent)),
                LogFormats.entries(some(logged.stream())),
                CrossingFormats.messages(some(sent.stream()
                        .filter(Frame.Post.class::isInstance)
                        .map(post -> ((Frame.Post) post).messages()))),
                OracleFormats.bulletins(moved),
                Parser.wire(
                        "placement",
                        pages -> {
                            Placement placement = PLACEMENT;
                            for (Bytes page : Inputs.split(pages)) {
                                placement = placement.withPage(new Decoder(page));
                            }
                            return placement;
                        },
                        placement -> Inputs.join(placement.pages().stream()),
                        Stream.of(
                                Inputs.join(moved.pages().stream()),
                                moved.pages().get(1))),
                EngineFormats.frames());
    }

    private static Frame frame(Bytes input) {
        Frame frame = Frame.read(input);
        if (frame instanceof Frame.Submit submit) {
            submit.requests().forEach((index, number, type, turn, body) -> Envelope.read("", body));
        }
        return frame;
    }

    private static Outcome outcome(Bytes input) {
        Outcome outcome = Outcome.read(new Decoder(input));
        switch (outcome.kind()) {
            case FAILED, REFUSED -> outcome.reason();
            case NEEDS -> outcome.needed();
            case MISROUTED -> Detour.of(outcome);
            case REPORT -> {
                if (outcome.body().length() % 2 == 0) {
                    Survey.Report.of(outcome);
                } else {
                    Farewell.Backlog.of(outcome);
                }
            }
            default -> outcome.comparable();
        }
        return outcome;
    }

    /** Whatever an admin says, the replica goes on, and its state can be saved. */
    private static void converse(Bytes input) {
        Rig rig = new Rig(0).start();
        Rig.Caller caller = rig.call(new Peer(Peer.Role.ADMIN, "admin"));
        Inputs.split(input).forEach(caller::say);
        rig.checkSnapshot();
    }

    private static Stream<Bytes> conversations() {
        Frame attach = new Frame.Attach(Frame.Attach.NEW);
        List<Envelope> story = Notes.stories().get(0);
        Encoder commands = new Encoder();
        for (int i = 0; i < story.size(); i++) {
            Requests.add(
                    commands,
                    i + 1,
                    i,
                    i == 0 ? Turn.FIRST : Turn.NEXT,
                    story.get(i).body());
        }
        List<String> types = story.stream().map(Envelope::type).toList();
        return Stream.of(
                        List.of(
                                attach,
                                new Frame.Submit(new Requests(0, List.of(), types, story.size(), commands.done())),
                                new Frame.Submit(new Requests(3, List.of(2L), List.of(), 0, Bytes.EMPTY)),
                                new Frame.Cancel(1),
                                new Frame.Detach()),
                        List.<Frame>of(new Upkeep.AskStatus(true)),
                        List.<Frame>of(new Upkeep.AskBackup(7), new Upkeep.Done(), new Upkeep.NextChunk()),
                        List.<Frame>of(new Upkeep.HandOver(1)))
                .map(frames -> Inputs.join(Stream.concat(Stream.of(new Rig(0).hello()), frames.stream())
                        .map(FramesFuzzTest::bytes)));
    }

    private static Stream<Bytes> outcomes(List<Frame> sent) {
        Map<Outcome.Kind, Outcome> byKind = new EnumMap<>(Outcome.Kind.class);
        for (Frame frame : sent) {
            Decoder in = new Decoder(frame instanceof Frame.Replies replies ? replies.outcomes() : Bytes.EMPTY);
            while (in.hasMore()) {
                in.number();
                Outcome outcome = Outcome.read(in);
                byKind.put(outcome.kind(), outcome);
            }
        }
        byKind.put(Outcome.Kind.REPORT, new Survey.Report(1, true, false, List.of(2L, 3L)).outcome());
        byKind.put(
                Outcome.Kind.MISROUTED,
                Detour.of(Footprint.writes("a", "b"), PLACEMENT, Execution.BORROW)
                        .outcome());
        return byKind.values().stream().map(outcome -> Parser.written(outcome::write));
    }

    /** Evenly spread. */
    private static Stream<Bytes> some(Stream<Bytes> many) {
        List<Bytes> all = many.distinct().toList();
        return IntStream.range(0, SEEDS_OF_A_KIND).mapToObj(i -> all.get(i * all.size() / SEEDS_OF_A_KIND));
    }

    private static Bytes bytes(Frame frame) {
        return Parser.written(frame::write);
    }
}
