package dev.rookery.internal.bftsmart.byzantine;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus.BadMessageException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * BFT-SMaRt's STOPDATA: a report of a replica's votes when it entered a regency. The replica had cast no vote past that
 * position, and casts no more votes in an earlier regency.
 *
 * @param accepted the replica's latest ACCEPT at that position
 * @param written its latest WRITE of each entry
 */
record StopData(
        int replica, int regency, long position, @Nullable Vote accepted, List<Vote> written) {
    static final int MAX_WRITTEN = 16;

    /** The epoch is one more than the regency, since the library takes 0 for no vote. */
    record Vote(int epoch, EntryHash entry) {}

    private static final byte[] PURPOSE = "Rookery report 1".getBytes(US_ASCII);
    private static final int VOTE_BYTES = Integer.BYTES + EntryHash.BYTES;

    ByzantineMessage signed(ByzantineConsensus.Host host, byte[] logId) {
        byte[] fields = fields();
        byte[] seal = host.sign(content(logId));
        return new ByzantineMessage(
                ByzantineMessage.Kind.REPORT,
                position,
                regency,
                ByteBuffer.allocate(fields.length + seal.length)
                        .put(fields)
                        .put(seal)
                        .array());
    }

    boolean isSignedIn(ByzantineMessage message, ByzantineConsensus.Host host, byte[] logId) {
        return host.isSigned(
                replica, content(logId), Arrays.copyOfRange(message.body(), fields().length, message.body().length));
    }

    static StopData read(ByzantineMessage message, int size) throws BadMessageException {
        byte[] body = message.body();
        if (body.length < 3
                || body[0] < 0
                || body[0] >= size
                || body[1] < 0
                || body[1] > 1
                || body[2] < 0
                || body[2] > MAX_WRITTEN
                || body.length < 3 + (body[1] + body[2]) * VOTE_BYTES) {
            throw new BadMessageException("a malformed report");
        }
        ByteBuffer in = ByteBuffer.wrap(body).position(3);
        List<Vote> votes = new ArrayList<>();
        while (votes.size() < body[1] + body[2]) {
            Vote vote = new Vote(in.getInt(), EntryHash.read(in));
            if (vote.epoch() < 1 || vote.epoch() > message.regency()) {
                throw new BadMessageException("a report of a vote that is not from an earlier regency");
            }
            votes.add(vote);
        }
        List<Vote> written = votes.subList(body[1], votes.size());
        // BFT-SMaRt counts WRITEs, not replicas, so duplicates in one report could pass for f + 1 replicas.
        if (written.stream().map(Vote::entry).distinct().count() < written.size()) {
            throw new BadMessageException("a report of two WRITEs of one entry");
        }
        return new StopData(
                body[0], message.regency(), message.position(), body[1] == 0 ? null : votes.get(0), written);
    }

    private byte[] fields() {
        List<Vote> votes =
                Stream.concat(Stream.ofNullable(accepted), written.stream()).toList();
        ByteBuffer out = ByteBuffer.allocate(3 + VOTE_BYTES * votes.size());
        out.put((byte) replica).put((byte) (votes.size() - written.size())).put((byte) written.size());
        votes.forEach(vote -> out.putInt(vote.epoch()).put(vote.entry().bytes()));
        return out.array();
    }

    private byte[] content(byte[] logId) {
        byte[] fields = fields();
        return ByteBuffer.allocate(PURPOSE.length + logId.length + Integer.BYTES + Long.BYTES + fields.length)
                .put(PURPOSE)
                .put(logId)
                .putInt(regency)
                .putLong(position)
                .put(fields)
                .array();
    }
}
