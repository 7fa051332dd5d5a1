package dev.rookery.internal.multipartition.multicast;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Ordering;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.OracleVote;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.partitioning.TwoReleases;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * One seeded run of a few partitions' {@link SkeenMulticast}, and all that was seen of it. The seed picks the commands, when
 * each link delivers, how each clock drifts, and when a partition is rebuilt from what it saved.
 */
final class MulticastRun {
    private static final int STEPS_PER_RELEASE = 100;

    /** A member goes through these, one after the other. */
    private static final List<VoterState> STATES = List.of(
            VoterState.FIRST_RELEASE,
            stateOf(1, new TwoReleases.First()),
            new VoterState(false, ActiveBuild.SUSPENDED, ServiceSchema.EMPTY, OracleVote.NONE),
            stateOf(2, new TwoReleases.Second()));

    record Sent(int from, int to, long command, long round, boolean isProposal) {}

    record Decision(int partition, long round, List<Long> commands) {}

    /** @param lastDecided the coordinator's latest round when the command came */
    record Proposed(MultiPartitionCommand command, long lastDecided) {}

    final Map<Long, Proposed> proposed = new LinkedHashMap<>();
    final List<Sent> sent = new ArrayList<>();
    final List<Decision> decisions = new ArrayList<>();
    final List<Member> members = new ArrayList<>();

    /** By command, what each destination has said about itself. */
    final Map<Long, Map<Integer, VoterState>> cast = new LinkedHashMap<>();

    final List<MultiPartitionCommand> decided = new ArrayList<>();

    /** The sender, the receiver and the build of each message that had a schema. */
    final List<List<Number>> schemasSent = new ArrayList<>();

    private final Ordering ordering;
    private final int partitions;

    /** Messages keep their order between two partitions, and only there. */
    private final List<Link> busyLinks = new ArrayList<>();

    private record Link(int from, int to, Queue<ByteSlice> messages) {}

    MulticastRun(Ordering ordering, Random random, boolean restores) {
        this.ordering = ordering;
        this.partitions = 2 + random.nextInt(6);
        IntStream.range(0, partitions).mapToObj(Member::new).forEach(members::add);
        int deliveries = 1 + random.nextInt(12);
        for (int step = 0; step < 300; step++) {
            Member member = members.get(random.nextInt(partitions));
            member.release = (step + 20 * member.self) / STEPS_PER_RELEASE;
            switch (random.nextInt(3 + deliveries)) {
                case 0 -> member.coordinate(random);
                case 1 -> member.pass(random.nextInt(random.nextInt(10) == 0 ? 200 : 8));
                case 2 -> {
                    if (restores) {
                        member.restore();
                    }
                }
                default -> deliver(random);
            }
        }
        drain(random);
    }

    private static VoterState stateOf(long build, StateMachine service) {
        return new VoterState(
                false, build, new CommandExecutor(service, new SizeLimits(1 << 20)).serviceSchema(), OracleVote.NONE);
    }

    List<Decision> decisionsAt(int partition) {
        return decisions.stream().filter(it -> it.partition() == partition).toList();
    }

    BitSet destinations(long command) {
        return proposed.get(command).command().destinations();
    }

    /** From here on, time passes only where it is asked for. */
    private void drain(Random random) {
        while (!busyLinks.isEmpty()) {
            deliver(random);
        }
        for (Member member : members) {
            for (int ticks = 0; ticks <= ordering.roundsAhead() && member.multicast.needsTime(); ticks++) {
                member.pass(ordering.roundLength().toMillis());
            }
        }
    }

    private void deliver(Random random) {
        if (busyLinks.isEmpty()) {
            return;
        }
        Link link = busyLinks.get(random.nextInt(busyLinks.size()));
        PartitionMessage.Numbered message = (PartitionMessage.Numbered)
                PartitionMessage.read(new Decoder(link.messages().remove()));
        busyLinks.removeIf(it -> it.messages().isEmpty());
        members.get(link.to()).multicast.receive(link.from(), message.body());
    }

    final class Member implements SkeenMulticast.Output {
        final int self;
        SkeenMulticast multicast;
        private final List<Link> links;
        private long millis;
        private long lastDecided;
        int release;

        private Member(int self) {
            this.self = self;
            this.multicast = new SkeenMulticast(self, ordering, this);
            this.links = IntStream.range(0, partitions)
                    .mapToObj(to -> new Link(self, to, new ArrayDeque<>()))
                    .toList();
        }

        @Override
        public void send(int partition, PartitionMessage.MulticastMessage step) {
            if (step instanceof PartitionMessage.Proposal proposal) {
                sent.add(new Sent(self, partition, proposal.command().id(), proposal.round(), true));
            } else if (step instanceof PartitionMessage.Vote vote) {
                sent.add(new Sent(self, partition, vote.command(), vote.round(), false));
            }
            VoterState voter = step instanceof PartitionMessage.Vote vote
                    ? vote.voter()
                    : ((PartitionMessage.Proposal) step).voter();
            if (!voter.schema().equals(ServiceSchema.EMPTY)) {
                schemasSent.add(List.of(self, partition, voter.build()));
            }
            Link link = links.get(partition);
            if (link.messages().isEmpty()) {
                busyLinks.add(link);
            }
            Encoder out = new Encoder();
            new PartitionMessage.Numbered(0, step).write(out);
            link.messages().add(out.done());
        }

        @Override
        public VoterState voterState(MultiPartitionCommand command) {
            VoterState state = STATES.get(Math.min(release, STATES.size() - 1));
            cast.computeIfAbsent(command.id(), unused -> new TreeMap<>()).put(self, state);
            return state;
        }

        @Override
        public void decide(long round, List<MultiPartitionCommand> commands) {
            lastDecided = round;
            decided.addAll(commands);
            decisions.add(new Decision(
                    self,
                    round,
                    commands.stream().map(MultiPartitionCommand::id).toList()));
        }

        private void coordinate(Random random) {
            BitSet destinations = new BitSet();
            destinations.set(self);
            for (int count = 2 + random.nextInt(Math.min(3, partitions - 1)); destinations.cardinality() < count; ) {
                destinations.set(random.nextInt(partitions));
            }
            Invocation invocation = new Invocation(
                    new Envelope("Any", Footprint.everything(), ByteSlice.EMPTY), millis, 0, Invocation.NO_CALLER);
            MultiPartitionCommand command = new MultiPartitionCommand(multicast.nextId(), destinations, invocation);
            assertThat(proposed.put(command.id(), new Proposed(command, lastDecided)))
                    .as("an earlier command with the same id")
                    .isNull();
            multicast.coordinate(command);
        }

        private void pass(long more) {
            millis += more;
            multicast.advance(millis);
        }

        private void restore() {
            List<Encoder> records = new ArrayList<>();
            multicast.save(() -> {
                records.add(new Encoder());
                return records.get(records.size() - 1);
            });
            multicast = new SkeenMulticast(self, ordering, this);
            records.forEach(record -> multicast.load(new Decoder(record.done())));
        }
    }
}
