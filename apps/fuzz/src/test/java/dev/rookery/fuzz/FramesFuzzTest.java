package dev.rookery.fuzz;

import dev.rookery.Execution;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bftsmart.EngineFormats;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.crossing.CrossingFormats;
import dev.rookery.internal.oracle.OracleFormats;
import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.placement.PartitionProbe;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.placement.WrongPartitionReply;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.replica.LogFormats;
import dev.rookery.internal.transport.PeerIdentity;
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
class FramesFuzzTest extends FuzzTarget {
    private static final int SEEDS_OF_A_KIND = 12;
    private static final Placement PLACEMENT =
            Placement.initial(PartitioningOracle.byHash(), FuzzCluster.SETTINGS.get(0));

    @Override
    List<FuzzedParser<?>> parsers() {
        List<Frame> sent = new ArrayList<>();
        List<ByteSlice> logged = new ArrayList<>();
        FuzzCluster.tellStories((rig, settings) -> {
            sent.addAll(rig.sent);
            logged.addAll(rig.logged);
        });
        List<Frame> kinds = WireTest.frames(new Random(1));
        Placement moved =
                PLACEMENT.after(PlacementChange.Move.ofKeys(new TreeMap<>(Map.of("a", 0, "b", 0, "c", 1, "d", 1))));
        return List.of(
                FuzzedParser.wire(
                        "frame",
                        FramesFuzzTest::frame,
                        FramesFuzzTest::bytes,
                        kinds.stream().map(FramesFuzzTest::bytes)),
                FuzzedParser.total("conversation", FramesFuzzTest::converse, conversations()),
                FuzzedParser.wire(
                        "outcome",
                        FramesFuzzTest::outcome,
                        outcome -> FuzzedParser.written(outcome::write),
                        outcomes(sent)),
                LogFormats.entries(some(logged.stream())),
                CrossingFormats.messages(some(sent.stream()
                        .filter(Frame.PartitionMessages.class::isInstance)
                        .map(post -> ((Frame.PartitionMessages) post).messages()))),
                OracleFormats.bulletins(moved),
                FuzzedParser.wire(
                        "placement",
                        pages -> {
                            Placement placement = PLACEMENT;
                            for (ByteSlice page : Inputs.split(pages)) {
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

    private static Frame frame(ByteSlice input) {
        Frame frame = Frame.read(input);
        if (frame instanceof Frame.Submit submit) {
            submit.requests().forEach((index, number, type, turn, body) -> Envelope.read("", body));
        }
        return frame;
    }

    private static Outcome outcome(ByteSlice input) {
        Outcome outcome = Outcome.read(new Decoder(input));
        switch (outcome.kind()) {
            case FAILED, REFUSED -> outcome.reason();
            case NEEDS -> outcome.needed();
            case MISROUTED -> WrongPartitionReply.of(outcome);
            case REPORT -> {
                if (outcome.body().length() % 2 == 0) {
                    PartitionProbe.Report.of(outcome);
                } else {
                    KeyMovedEvent.Backlog.of(outcome);
                }
            }
            default -> outcome.comparable();
        }
        return outcome;
    }

    /** Whatever an admin says, the replica goes on, and its state can be saved. */
    private static void converse(ByteSlice input) {
        FuzzCluster rig = new FuzzCluster(0).start();
        FuzzCluster.Caller caller = rig.call(new PeerIdentity(PeerIdentity.Role.ADMIN, "admin"));
        Inputs.split(input).forEach(caller::say);
        rig.checkSnapshot();
    }

    private static Stream<ByteSlice> conversations() {
        Frame attach = new Frame.Attach(Frame.Attach.NEW);
        List<Envelope> story = FuzzService.stories().get(0);
        Encoder commands = new Encoder();
        for (int i = 0; i < story.size(); i++) {
            RequestBatch.begin(commands, i + 1, i, i == 0 ? SessionOrdering.FIRST : SessionOrdering.NEXT)
                    .bytes(story.get(i).body());
        }
        List<String> types = story.stream().map(Envelope::type).toList();
        return Stream.of(
                        List.of(
                                attach,
                                new Frame.Submit(new RequestBatch(0, List.of(), types, story.size(), commands.done())),
                                new Frame.Submit(new RequestBatch(3, List.of(2L), List.of(), 0, ByteSlice.EMPTY)),
                                new Frame.Cancel(1),
                                new Frame.Detach()),
                        List.<Frame>of(new AdminFrame.AskStatus(true)),
                        List.<Frame>of(new AdminFrame.AskBackup(7), new AdminFrame.Done(), new AdminFrame.NextChunk()),
                        List.<Frame>of(new AdminFrame.TransferLeadership(1)))
                .map(frames -> Inputs.join(Stream.concat(Stream.of(new FuzzCluster(0).hello()), frames.stream())
                        .map(FramesFuzzTest::bytes)));
    }

    private static Stream<ByteSlice> outcomes(List<Frame> sent) {
        Map<Outcome.Kind, Outcome> byKind = new EnumMap<>(Outcome.Kind.class);
        for (Frame frame : sent) {
            Decoder in = new Decoder(frame instanceof Frame.Replies replies ? replies.outcomes() : ByteSlice.EMPTY);
            while (in.hasMore()) {
                in.number();
                Outcome outcome = Outcome.read(in);
                byKind.put(outcome.kind(), outcome);
            }
        }
        byKind.put(Outcome.Kind.REPORT, new PartitionProbe.Report(1, true, false, List.of(2L, 3L), false, 4).outcome());
        byKind.put(
                Outcome.Kind.MISROUTED,
                WrongPartitionReply.of(Footprint.writes("a", "b"), PLACEMENT, Execution.BORROW)
                        .outcome());
        return byKind.values().stream().map(outcome -> FuzzedParser.written(outcome::write));
    }

    /** Evenly spread. */
    private static Stream<ByteSlice> some(Stream<ByteSlice> many) {
        List<ByteSlice> all = many.distinct().toList();
        return IntStream.range(0, SEEDS_OF_A_KIND).mapToObj(i -> all.get(i * all.size() / SEEDS_OF_A_KIND));
    }

    private static ByteSlice bytes(Frame frame) {
        return FuzzedParser.written(frame::write);
    }
}
