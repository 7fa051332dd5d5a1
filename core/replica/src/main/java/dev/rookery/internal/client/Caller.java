package dev.rookery.internal.client;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.net.Loop;
import java.util.Map;
import java.util.TreeMap;

/** Takes each call to a partition that can answer it. It connects only to those that it needs. */
public final class Caller {
    private static final int MAX_DETOURS = 8;

    private final Loop loop;
    private final ClusterConfig config;
    private final Map<Integer, ClientSession> sessions = new TreeMap<>();

    public Caller(Loop loop, ClusterConfig config) {
        this.loop = loop;
        this.config = config;
    }

    public void start(Call call) {
        send(call, call.coordinator);
    }

    /** Gives up every open call, and ends the sessions. */
    public void close(String why) {
        sessions.values().forEach(session -> session.close(why));
        sessions.clear();
    }

    private void send(Call call, int partition) {
        sessions.computeIfAbsent(partition, unused -> new ClientSession(loop, config, partition, this::reroute))
                .add(call);
    }

    private void reroute(Call call, int partition) {
        if (++call.detours > MAX_DETOURS || partition >= config.partitions()) {
            call.gaveUp(false, "No partition takes the command; give every replica the same oracle.");
        } else {
            send(call, partition);
        }
    }
}
