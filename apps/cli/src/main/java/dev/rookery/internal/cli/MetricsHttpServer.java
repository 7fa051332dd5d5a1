package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.rookery.Health;
import dev.rookery.Server;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.util.MessageText;
import dev.rookery.volery.Gateway;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** A server's or a gateway's HTTP port: {@code /metrics} for Prometheus, {@code /live} and {@code /ready}. */
final class MetricsHttpServer implements AutoCloseable {
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";

    /** Each connection takes a thread while it is read or answered. */
    private static final int MAX_CONNECTIONS = 64;

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final JvmGcMetrics collections = new JvmGcMetrics();
    private final ExecutorService threads =
            Executors.newCachedThreadPool(new DefaultThreadFactory("rookery-http", true));
    private final HttpServer http;

    private record Checked(Supplier<Health> health, Supplier<Optional<String>> problem) {}

    /**
     * By the prefix of their paths. While a server loads its snapshot, the process counts as live, so that it is not
     * restarted.
     */
    private final Map<String, Checked> checked =
            new ConcurrentHashMap<>(Map.of("", new Checked(() -> Health.NOT_READY, Optional::empty)));

    MetricsHttpServer(String host, int port) {
        // The JDK's server has no other way to be given limits, and by default has none.
        System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", Integer.toString(MAX_CONNECTIONS));
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "30");
        try {
            http = HttpServer.create(new InetSocketAddress(host, port), 0);
        } catch (IOException e) {
            throw new CliException("The metrics cannot be served on " + MessageText.line(host) + ":" + port + " ("
                    + e.getMessage() + "); free the port, or choose another address.");
        }
        List.of(
                        collections,
                        new JvmMemoryMetrics(),
                        new JvmThreadMetrics(),
                        new ProcessorMetrics(),
                        new FileDescriptorMetrics())
                .forEach(binder -> binder.bindTo(registry));
        http.createContext("/", this::answer);
        http.setExecutor(threads);
        http.start();
    }

    void watch(Server started) {
        started.publishMetrics(registry);
        checked.put("", new Checked(started::health, started::problem));
    }

    /** Publishes the gateway's meters, and serves its checks at {@code /live} and {@code /ready} after the prefix. */
    void watch(Gateway started, String prefix) {
        started.publishMetrics(registry);
        checked.put(prefix, new Checked(started::health, Optional::empty));
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdownNow();
        collections.close();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
                exchange.getResponseHeaders().set("Allow", "GET, HEAD");
                send(exchange, HttpURLConnection.HTTP_BAD_METHOD, TEXT, "Use GET.\n");
                return;
            }
            String path = exchange.getRequestURI().getPath();
            Checked subject = checked.get(path.substring(0, Math.max(0, path.lastIndexOf('/'))));
            if (path.equals("/metrics")) {
                send(exchange, HttpURLConnection.HTTP_OK, PROMETHEUS, registry.scrape());
            } else if (subject != null && path.endsWith("/live")) {
                check(exchange, subject, List.of(Health.READY, Health.NOT_READY));
            } else if (subject != null && path.endsWith("/ready")) {
                check(exchange, subject, List.of(Health.READY));
            } else {
                send(exchange, HttpURLConnection.HTTP_NOT_FOUND, TEXT, "Use /metrics, /live or /ready.\n");
            }
        }
    }

    private static void check(HttpExchange exchange, Checked subject, List<Health> good) throws IOException {
        Health health = subject.health().get();
        String problem = subject.problem().get().map(text -> text + "\n").orElse("");
        send(
                exchange,
                good.contains(health) ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE,
                TEXT,
                EnumNames.of(health) + "\n" + problem);
    }

    private static void send(HttpExchange exchange, int status, String type, String text) throws IOException {
        byte[] body = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : text.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }
}
