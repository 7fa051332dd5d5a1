package dev.rookery.internal.bftsmart.byzantine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus.BadMessageException;
import dev.rookery.internal.bftsmart.byzantine.ByzantineMessage.Kind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A group on one thread, where a seed picks every delay, loss, restart and lie. A liar is two honest twins under one name and
 * key, each of which is heard by a part of the group, and whose notes are also falsified.
 */
@SuppressWarnings({"ReferenceEquality", "EnumOrdinal"
}) // Letters are told apart by identity, and kinds drawn by chance.
final class SimulatedByzantineGroup {
    /** An entry that starts with it is one that no honest replica finds valid. */
    private static final byte FORGED = -1;

    @SuppressWarnings("ArrayRecordComponent") // The array is never compared.
    private record Letter(Seat from, Seat to, byte[] message) {}

    interface Filter {
        boolean drops(Seat from, Seat to, Kind kind);
    }

    final int size;
    final List<Seat> seats = new ArrayList<>();
    final Map<Long, EntryHash> decisions = new HashMap<>();

    boolean lying;
    boolean liarsAreSilent;
    double loss;
    Filter filter = (from, to, kind) -> false;
    int snapshots;

    private final long logBytes;
    private final Random random;
    private final List<Letter> inFlight = new ArrayList<>();
    private final Set<List<Seat>> cutLinks = new HashSet<>();
    private final Set<Integer> liars = new HashSet<>();
    private long entries;

    SimulatedByzantineGroup(long seed, int size, long logBytes) {
        this.size = size;
        this.logBytes = logBytes;
        random = new Random(seed);
        while (liars.size() < (size - 1) / 3) {
            liars.add(random.nextInt(random.nextBoolean() ? 2 : size));
        }
        for (int replica = 0; replica < size; replica++) {
            long incarnation = random.nextLong();
            seats.add(new Seat(replica, incarnation));
            if (liars.contains(replica)) {
                seats.add(new Seat(replica, incarnation));
            }
        }
    }

    List<Seat> honest() {
        return seats.stream().filter(seat -> !liars.contains(seat.replica)).toList();
    }

    /** Has each honest replica hear one twin of each liar; and cuts other links, with that chance. */
    void rewire(double chance) {
        cutLinks.clear();
        for (Seat to : seats) {
            boolean firstTwin = random.nextBoolean();
            for (Seat from : seats) {
                boolean isFirst = seats.stream()
                                .filter(seat -> seat.replica == from.replica)
                                .findFirst()
                                .orElseThrow()
                        == from;
                if ((liars.contains(from.replica) && isFirst != firstTwin) || random.nextDouble() < chance) {
                    cutLinks.add(List.of(from, to));
                }
            }
        }
    }

    /** Only when all are members, since a replica without its memory counts as faulty. */
    void restartOne() {
        List<Seat> honest = honest();
        if (honest.stream().allMatch(seat -> seat.member)) {
            Seat old = honest.get(random.nextInt(honest.size()));
            inFlight.removeIf(letter -> letter.to() == old || letter.from() == old);
            seats.set(seats.indexOf(old), new Seat(old.replica, random.nextLong()));
        }
    }

    void run(int ticks) {
        for (int tick = 0; tick < ticks; tick++) {
            seats.forEach(Seat::tick);
            for (int left = lying ? random.nextInt(40 * size * size) : Integer.MAX_VALUE;
                    left > 0 && !inFlight.isEmpty();
                    left--) {
                // Statuses keep their order on a link, and all else may overtake.
                Letter drawn = inFlight.get(random.nextInt(lying ? inFlight.size() : 1));
                Letter letter = inFlight.stream()
                        .filter(other -> other == drawn
                                || (isStatus(drawn)
                                        && isStatus(other)
                                        && other.from() == drawn.from()
                                        && other.to() == drawn.to()))
                        .findFirst()
                        .orElseThrow();
                inFlight.remove(letter);
                letter.to().receive(letter);
            }
        }
    }

    static byte[] seal(int signer, byte[] content) {
        return EntryHash.of(ByteBuffer.allocate(content.length + 1)
                        .put((byte) signer)
                        .put(content)
                        .array())
                .bytes();
    }

    /** The furthest at which f + 1 replicas stand that answer, since it takes so many to vouch for a snapshot. */
    private long snapshotPosition() {
        List<Seat> donors = liarsAreSilent ? honest() : seats;
        return donors.stream()
                .mapToLong(seat -> seat.position)
                .filter(position -> donors.stream()
                                .filter(seat -> seat.position == position)
                                .map(seat -> seat.replica)
                                .distinct()
                                .count()
                        > liars.size())
                .max()
                .orElse(0);
    }

    private static boolean isStatus(Letter letter) {
        return letter.message().length > 1 && letter.message()[1] == 0;
    }

    private byte[] falsified(Seat liar, byte[] message) {
        try {
            ByzantineMessage note = ByzantineMessage.read(message);
            byte[] forged = {FORGED, (byte) random.nextInt(2)};
            return switch (random.nextInt(24)) {
                case 0 -> Arrays.copyOf(message, random.nextInt(message.length));
                case 1 -> {
                    byte[] damaged = message.clone();
                    damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
                    yield damaged;
                }
                case 2 ->
                    new ByzantineMessage(
                                    Kind.values()[random.nextInt(Kind.values().length)],
                                    note.position(),
                                    note.regency(),
                                    note.body())
                            .bytes();
                case 3 ->
                    new ByzantineMessage(
                                    random.nextBoolean() ? Kind.PROPOSE : Kind.DECIDED,
                                    note.position(),
                                    note.regency(),
                                    forged)
                            .bytes();
                case 4 ->
                    new ByzantineMessage(
                                    note.kind(),
                                    note.position(),
                                    note.regency(),
                                    EntryHash.of(forged).bytes())
                            .bytes();
                case 5 -> new ByzantineMessage(note.kind(), Long.MAX_VALUE, Integer.MAX_VALUE, note.body()).bytes();
                default ->
                    note.kind() == Kind.REPORT && random.nextBoolean()
                            ? falseReport(liar, StopData.read(note, size), forged)
                            : message;
            };
        } catch (BadMessageException e) {
            throw new AssertionError(e);
        }
    }

    /** One that hides all votes or makes some up, in its own name or in another's. */
    private byte[] falseReport(Seat liar, StopData real, byte[] forged) {
        List<StopData.Vote> votes = IntStream.rangeClosed(real.regency() - random.nextInt(4) + 1, real.regency())
                .mapToObj(epoch -> new StopData.Vote(epoch, EntryHash.of(forged)))
                .toList();
        return new StopData(
                        real.replica(), real.regency(), real.position(), votes.isEmpty() ? null : votes.get(0), votes)
                .signed(liar, liar.node.logId())
                .bytes();
    }

    final class Seat implements ByzantineConsensus.Host {
        final int replica;
        final ByzantineConsensusNode node;
        long position;
        boolean member;
        private int toPropose;

        Seat(int replica, long incarnation) {
            this.replica = replica;
            this.node = new ByzantineConsensusNode(replica, size, incarnation, this, logBytes);
        }

        void tick() {
            toPropose = random.nextInt(3);
            node.tick();
            if (lying && random.nextInt(liars.contains(replica) ? 4 : 16) == 0) {
                node.suspect();
            }
            long donors = snapshotPosition();
            if (node.needsSnapshot() && donors > position) {
                snapshots++;
                position = donors;
                node.skipTo(position);
            }
            node.step();
        }

        void receive(Letter letter) {
            try {
                node.received(letter.from().replica, letter.message());
            } catch (BadMessageException e) {
                assertThat(liars).contains(letter.from().replica);
            }
            node.step();
        }

        @Override
        public void send(int peer, byte[] message) {
            boolean liar = liars.contains(replica);
            member = message[1] == 0 ? message[22] == 1 : member;
            for (Seat to : seats) {
                if (to.replica == peer
                        && !cutLinks.contains(List.of(this, to))
                        && !filter.drops(this, to, Kind.values()[message[1]])
                        && random.nextDouble() >= loss
                        && !(liar && liarsAreSilent)) {
                    inFlight.add(new Letter(this, to, liar && lying ? falsified(this, message) : message));
                }
            }
        }

        @Override
        public byte[] sign(byte[] content) {
            return seal(replica, content);
        }

        @Override
        public boolean isSigned(int signer, byte[] content, byte[] seal) {
            return Arrays.equals(seal, seal(signer, content));
        }

        @Override
        public byte[] proposal(boolean due) {
            if (toPropose == 0 && !due) {
                return null;
            }
            toPropose = Math.max(0, toPropose - 1);
            boolean forges = lying && liars.contains(replica) && random.nextInt(8) == 0;
            return ByteBuffer.allocate(9)
                    .put(forges ? FORGED : 0)
                    .putLong(++entries)
                    .array();
        }

        @Override
        public boolean isValid(byte[] entry) {
            return liars.contains(replica) || (entry.length > 0 && entry[0] != FORGED);
        }

        @Override
        public boolean hasRoom() {
            return true;
        }

        @Override
        public void deliver(long at, byte[] entry) {
            assertThat(at).isEqualTo(++position);
            if (!liars.contains(replica)) {
                assertThat(isValid(entry)).as("the entry at %d is valid", at).isTrue();
                assertThat(EntryHash.of(entry))
                        .as("the entry at %d", at)
                        .isEqualTo(decisions.computeIfAbsent(at, unused -> EntryHash.of(entry)));
            }
        }
    }
}
