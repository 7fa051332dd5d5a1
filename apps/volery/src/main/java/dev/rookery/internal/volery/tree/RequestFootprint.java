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

/** The shards and objects that a group of calls can access, as far as the paths in the requests show. */
public final class RequestFootprint {
    /**
     * Bounds the object names in a footprint, so that it fits in a command with the largest request. Further objects
     * are fetched one by one on access.
     */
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

    public long shards() {
        return shards;
    }

    /**
     * The calls' shards, plus the shard of the session's home key if the calls need that key or have no other shard.
     */
    public long shards(long session) {
        return home || shards == 0 ? shards | Shards.only(Shards.of(session)) : shards;
    }

    /** The shards on which the calls set watches. */
    public long watched() {
        return watched;
    }

    public boolean writes() {
        return writes;
    }

    boolean needsHome() {
        return home;
    }

    /** Whether the reply to one of the calls must follow the events of all earlier changes. */
    public boolean isBarrier() {
        return barrier;
    }

    RequestFootprint node(String path) {
        shards |= Shards.only(Shards.of(path));
        nodes.add(path);
        return this;
    }

    /** The objects that the partitions should send each other before the command runs. */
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
