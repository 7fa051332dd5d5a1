package dev.rookery.internal.volery.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.internal.volery.wire.Watch;
import dev.rookery.internal.volery.wire.ZnodePaths;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What some calls can touch, as far as their paths tell. */
public final class RequestFootprint {
    /** Objects beyond these are fetched one by one as they are touched, so that a footprint fits beside the largest request. */
    private static final int MAX_AHEAD_BYTES = 768 << 10;

    private static final int BYTES_PER_ENTRY = 8;

    private final List<String> nodes = new ArrayList<>();
    private final List<String> data = new ArrayList<>();
    private long shards;
    private long watched;
    private boolean writes;
    private boolean home;
    private boolean barrier;

    public RequestFootprint add(ZooKeeperRequest request) {
        request.writes().forEach(this::write);
        for (Watch watch : request.watches()) {
            watched |= watch.kind() == Watch.Kind.RECURSIVE ? Shards.ALL : Shards.only(Shards.of(watch.path()));
            node(watch.path());
        }
        shards |= watched;
        if (request instanceof ZooKeeperRequest.Read read) {
            read(read);
        } else if (request instanceof ZooKeeperRequest.MultiRead multi) {
            multi.reads().forEach(this::read);
        } else if (request instanceof ZooKeeperRequest.GetEphemerals) {
            home = true;
            barrier = true;
        } else if (request instanceof ZooKeeperRequest.Sync || request instanceof ZooKeeperRequest.FindWatches) {
            barrier = true;
        }
        return this;
    }

    long shards() {
        return shards;
    }

    /** With the one that the session's home lies beside, if they need that or nothing else. */
    public long shards(long session) {
        return home || shards == 0 ? shards | Shards.only(Shards.of(session)) : shards;
    }

    /** The shards on which they set watches. */
    public long watched() {
        return watched;
    }

    public boolean writes() {
        return writes;
    }

    boolean needsHome() {
        return home;
    }

    /** Whether one of them must come after the events of all changes so far. */
    public boolean isBarrier() {
        return barrier;
    }

    RequestFootprint node(String path) {
        shards |= Shards.only(Shards.of(path));
        nodes.add(path);
        return this;
    }

    /** The objects that partitions should send each other ahead. */
    Footprint ahead() {
        List<Footprint.Entry> entries = Stream.concat(entries(nodes, Shards::nodeName), entries(data, Shards::dataName))
                .toList();
        int count = 0;
        for (long bytes = 0; count < entries.size() && bytes < MAX_AHEAD_BYTES; count++) {
            bytes += BYTES_PER_ENTRY + String.valueOf(entries.get(count).name()).getBytes(UTF_8).length;
        }
        return Footprint.of(entries.subList(0, count).toArray(Footprint.Entry[]::new));
    }

    private static Stream<Footprint.Entry> entries(List<String> paths, UnaryOperator<String> name) {
        return paths.stream()
                .filter(path -> path.length() <= ZnodePaths.MAX_BYTES)
                .distinct()
                .map(path -> new Footprint.Entry(Shards.key(path), name.apply(path), false));
    }

    private void read(ZooKeeperRequest.Read read) {
        node(read.path());
        if (read.op() == OpCode.GET_DATA) {
            data.add(read.path());
        }
    }

    private void write(ZooKeeperRequest.Write write) {
        writes = true;
        if (write instanceof ZooKeeperRequest.Create create) {
            node(create.path(0)).node(ZnodePaths.parent(create.path()));
            home |= create.isEphemeral();
        } else if (write instanceof ZooKeeperRequest.Delete) {
            node(write.path()).node(ZnodePaths.parent(write.path()));
        } else {
            node(write.path());
        }
    }
}
