package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.apps.App;
import dev.rookery.internal.volery.gateway.SaslAcceptor;
import dev.rookery.volery.Gateway;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The settings of a Volery gateway, alone or inside a server.  */
final class GatewayOptions {
    @Mixin
    final ListenOptions listen = new ListenOptions();

    @Option(
            names = "--min-session-timeout",
            paramLabel = "TIME",
            description = "The shortest session timeout that the gateway grants. Default: 4s.")
    Duration minTimeout = Gateway.DEFAULT_MIN_TIMEOUT;

    @Option(
            names = "--max-session-timeout",
            paramLabel = "TIME",
            description = "The longest session timeout that the gateway grants. Default: 40s.")
    Duration maxTimeout = Gateway.DEFAULT_MAX_TIMEOUT;

    @Option(
            names = "--jaas",
            paramLabel = "FILE",
            description =
                    "Enables SASL, with the section Server of this JAAS file. Default: the JVM's file, if it has that section.")
    @Nullable
    Path jaasFile;

    @Option(names = "--kerberos-remove-host", description = "Leaves the host out of a Kerberos client's identity.")
    boolean removeHost;

    @Option(names = "--kerberos-remove-realm", description = "Leaves the realm out of a Kerberos client's identity.")
    boolean removeRealm;

    @Option(
            names = "--superuser",
            paramLabel = "SCHEME:ID",
            description = "An identity that passes every ACL: digest:NAME:HASH, sasl:NAME or x509:SUBJECT. Repeatable.")
    List<String> superusers = new ArrayList<>();

    @Option(
            names = "--list-clients",
            description = "Answers the words stat and cons, which list the clients, also beyond loopback.")
    boolean listClients;

    static void requireVolery(ClusterConfig config, Path file) {
        config.app().flatMap(App::named).filter(app -> app != App.VOLERY).ifPresent(app -> {
            throw new UsageException("The cluster of " + file + " runs " + app.id() + "; name one that runs volery.");
        });
    }

    /**
     * The JAAS file for SASL, or null. The JVM's file may be meant only for other code, such as a Kafka client.
     *
     * @param jvmFile the name of the JVM's JAAS file, or empty
     */
    @Nullable
    Path saslFile(String jvmFile, PrintWriter err) {
        if (jaasFile != null || jvmFile.isEmpty()) {
            return jaasFile;
        }
        if (ArgumentChecks.checked(() -> SaslAcceptor.hasSection(Path.of(jvmFile)))) {
            return Path.of(jvmFile);
        }
        err.println("Volery runs without SASL, since " + jvmFile + " has no section Server.");
        return null;
    }

    /** Starts a gateway, and prints its address. */
    Gateway start(ClusterConfig config, Path file, int port, PrintWriter err) {
        requireVolery(config, file);
        InetSocketAddress address =
                new InetSocketAddress(listen.host, ArgumentChecks.inRange("The gateway's port", port, 0, 65_535));
        Gateway.Builder builder = ArgumentChecks.checked(() -> Gateway.of(config));
        if (listen.certificate != null) {
            builder.tls(listen.certificate);
        }
        if (listen.clientAuthority != null) {
            builder.requireClientsOf(listen.clientAuthority);
        }
        Path saslFile = saslFile(System.getProperty("java.security.auth.login.config", ""), err);
        if (saslFile != null) {
            builder.sasl(saslFile).shortenPrincipals(removeHost, removeRealm);
        }
        superusers.forEach(identity -> ArgumentChecks.checked(() -> builder.superuser(identity)));
        try {
            Gateway gateway = ArgumentChecks.checked(() -> builder.address(address)
                    .sessionTimeouts(minTimeout, maxTimeout)
                    .maxConnections(listen.maxConnections)
                    .listClients(listClients)
                    .start());
            err.println("Volery listens on " + gateway.connectString() + ".");
            return gateway;
        } catch (UncheckedIOException e) {
            throw CliException.of(e);
        }
    }
}
