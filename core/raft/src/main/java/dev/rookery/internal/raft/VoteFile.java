package dev.rookery.internal.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.consensus.CorruptStorageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Properties;

/**
 * Ratis's file of the term and the vote, which has no checksum.
 *
 * @param votedFor the candidate's id, or empty
 * @param hasAcknowledgedState whether the release that wrote it also keeps an {@link AcknowledgedState} file, which earlier
 *     releases did not
 */
record VoteFile(long term, String votedFor, boolean hasAcknowledgedState) {
    private static final String TERM = "term";
    private static final String VOTED_FOR = "votedFor";
    private static final String PROMISES = "promises";

    static VoteFile read(Path file) throws IOException {
        Properties lines = new Properties();
        try (InputStream in = Files.newInputStream(file)) {
            lines.load(in);
            String votedFor = lines.getProperty(VOTED_FOR);
            if (votedFor == null || !votedFor.matches("|[0-9]{1,10}-[0-9a-f]{16}")) {
                throw new CorruptStorageException(file, "its vote cannot be read");
            }
            return new VoteFile(Long.parseLong(lines.getProperty(TERM, "")), votedFor, lines.containsKey(PROMISES));
        } catch (NoSuchFileException e) {
            throw new CorruptStorageException(file, "it is missing");
        } catch (IllegalArgumentException e) {
            throw new CorruptStorageException(file, "its term cannot be read");
        }
    }

    static void write(Path file, long term, String votedFor) throws IOException {
        LogFiles.replace(
                file,
                (TERM + "=" + term + "\n" + VOTED_FOR + "=" + votedFor + "\n" + PROMISES + "=kept\n").getBytes(UTF_8));
    }

    /**
     * Whether this term and vote are at least as new as the acknowledged state. This file is written first, so after a
     * crash it can be ahead.
     */
    boolean covers(AcknowledgedState acknowledged) {
        return term > acknowledged.term()
                || (term == acknowledged.term()
                        && (acknowledged.votedFor().isEmpty() || votedFor.equals(acknowledged.votedFor())));
    }
}
