package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.wire.Op;
import dev.rookery.internal.volery.wire.Paths;
import dev.rookery.internal.volery.wire.Request;
import dev.rookery.internal.volery.wire.Watch;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;

/** What some calls can touch, as far as their paths tell. */
public final class Reach {
    /** Objects beyond these are fetched when they are touched, so that a footprint stays small. */
    private static final int MAX_AHEAD_CHARS = 64 << 10;

    private final List<String> nodes = new ArrayList<>();
    private final List<String> data = new ArrayList<>();
    private long shards;
    private long watched;
    private boolean writes;
    private boolean home;
    private boolean barrier;

    public Reach add(Request request) {
        request.writes().forEach(this::write);
        for (Watch watch : request.watches()) {
            watched |= watch.kind() == Watch.Kind.RECURSIVE ? Shards.ALL : Shards.only(Shards.of(watch.path()));
            node(watch.path());
        }
        shards |= watched;
        if (request instanceof Request.Read read) {
            read(read);
        } else if (request instanceof Request.MultiRead multi) {
            multi.reads().forEach(this::read);
        } else if (request instanceof Request.GetEphemerals) {
            home = true;
barrier = true; } else if (request instanceof Request.Sync || request instanceof Request.FindWatches) {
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

    Reach node(String path) {
        shards |= Shards.only(Shards.of(path));
        nodes.add(path);
        return this;
    }

    /** The objects that partitions should send each other ahead. */
    Footprint ahead() {
        List<Footprint.Entry> entries = new ArrayList<>();
        int chars = 0;
        for (int i = 0; i < nodes.size() + data.size(); i++) {
            boolean node = i < nodes.size();
            String path = node ? nodes.get(i) : data.get(i - nodes.size());
            chars += path.length() + Integer.BYTES;
            if (chars > MAX_AHEAD_CHARS) {
                break;
            }
            entries.add(new Footprint.Entry(Shards.key(path), node ? Shards.nodeName(path) : Shards.dataName(path), false));
        }
        return Footprint.of(entries.toArray(Footprint.Entry[]::new));
    }

    private void read(Request.Read read) {
        node(read.path());
        if (read.op() == Op.GET_DATA) {
            data.add(read.path());
        }
    }

    private void write(Request.Write write) {
        writes = true;
        if (write instanceof Request.Create create) {
            node(create.path(0)).node(Paths.parent(create.path()));
            home |= create.isEphemeral();
        } else if (write instanceof Request.Delete) {
            node(write.path()).node(Paths.parent(write.path()));
        } else {
            node(write.path());
        }
    }
}
