package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.CountNodes.Totals;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** A gateway's meters. The event loop takes samples, which the registry's threads read. */
final class GatewayMeters implements AutoCloseable {
    private static final String PREFIX = "rookery.volery.";
    private static final long SAMPLE_INTERVAL_MILLIS = 500;
    private static final long PROBE_INTERVAL_MILLIS = 5000;

    private record Sample(
            long connections,
            long openCalls,
            long watches,
            long heldBytes,
            long gateways,
            long refused,
            long calls,
            double callNanos) {}

    private final MeterRegistry registry;
    private final Tags tags;
    private final List<Meter> meters = new ArrayList<>();
    private volatile Sample sample = new Sample(0, 0, 0, 0, 1, 0, 0, 0);
    private volatile Optional<Totals> totals = Optional.empty();
    private volatile boolean ready;

    GatewayMeters(MeterRegistry registry, Tags tags) {
        this.registry = registry;
        this.tags = tags;
        gauge("ready", "1 while the gateway can start sessions", own -> own.ready ? 1 : 0);
        gauge("connections", "Open connections", own -> own.sample.connections());
        gauge("open.calls", "Calls that have no reply yet", own -> own.sample.openCalls());
        gauge("watches", "Watches of this gateway's connections", own -> own.sample.watches());
        gauge("held.bytes", "Memory for calls, replies, watches and events", own -> own.sample.heldBytes());
        gauge("gateways", "The cluster's running gateways", own -> own.sample.gateways());
        gauge("nodes", "The cluster's nodes", own -> own.total(Totals::nodes));
        gauge("ephemerals", "The cluster's ephemeral nodes", own -> own.total(Totals::ephemerals));
        meters.add(FunctionCounter.builder(PREFIX + "connections.refused", this, own -> own.sample.refused())
                .description("Connections that were closed at once")
                .tags(tags)
                .register(registry));
        meters.add(FunctionTimer.builder(
                        PREFIX + "calls",
                        this,
                        own -> own.sample.calls(),
                        own -> own.sample.callNanos(),
                        TimeUnit.NANOSECONDS)
                .description("Calls, from their arrival to their replies")
                .tags(tags)
                .register(registry));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tasks do not fail.
    void start(GatewayServer server, EventLoop loop) {
        loop.scheduleWithFixedDelay(
                () -> sample = new Sample(
                        server.connectionCount(),
                        server.sum(Pipeline::calls),
                        server.sum(Pipeline::watchCount),
                        server.heldBytes(),
                        server.roster.otherGateways() + 1L,
                        server.refused,
                        server.latencies.count,
                        server.latencies.totalNanos),
                0,
                SAMPLE_INTERVAL_MILLIS,
                TimeUnit.MILLISECONDS);
        loop.scheduleWithFixedDelay(
                () -> server.probe.ask(answer -> {
                    totals = answer;
                    ready = server.isReady(answer);
                }),
                0,
                PROBE_INTERVAL_MILLIS,
                TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        meters.forEach(registry::remove);
    }

    private double total(ToDoubleFunction<Totals> field) {
        return totals.map(field::applyAsDouble).orElse(Double.NaN);
    }

    private void gauge(String name, String description, ToDoubleFunction<GatewayMeters> value) {
        meters.add(Gauge.builder(PREFIX + name, this, value)
                .description(description)
                .tags(tags)
                .register(registry));
    }
}
