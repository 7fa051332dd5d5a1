package dev.rookery.internal.replica;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.snapshot.Digest;
import dev.rookery.internal.snapshot.Image;
import dev.rookery.internal.wire.Upkeep;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a first status, which has no digest, with one that has. If there can be none, it just hangs up. */
final class DigestRequest implements Cuts.Taker {
    private static final Logger LOG = LoggerFactory.getLogger(DigestRequest.class);

    private final Connection connection;
    private final Upkeep.Status first;
    private final Digest digest = new Digest();
    private long position;

    DigestRequest(Connection connection, Upkeep.Status first) {
        this.connection = connection;
        this.first = first;
    }

    @Override
    public boolean isWaiting() {
        return connection.isOpen();
    }

    @Override
    public Image begin(Checkpoint at) {
        position = at.position();
        return digest;
    }

    @Override
    public void taken() {
        connection.finish(new Upkeep.Status(
                first.leader(),
                first.ready(),
                position,
                digest.value(),
                first.problem(),
                first.epoch(),
                first.keys(),
                first.rates(),
                first.layout()));
    }

    @Override
    public void failed(String why) {
        LOG.info("Made no digest: {}", why);
        connection.close();
    }
}
