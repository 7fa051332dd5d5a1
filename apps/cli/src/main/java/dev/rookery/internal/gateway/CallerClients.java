package dev.rookery.internal.gateway;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.NotRunException;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.client.runtime.ClientRuntime;
import dev.rookery.internal.sequencer.AccessControl;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.PeerIdentity;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The gateway's clients of the cluster. A session belongs to one name, so a gateway that acts for its callers has a client for
 * each of them. Thread-safe.
 */
final class CallerClients implements HttpRoutes.Sender, AutoCloseable {
    private static final int MAX_OPEN_CALLS = 4096;

    /** In place of a caller's name, where the gateway calls as itself. */
    private static final String SELF = "";

    private static final class CallerClient {
        final ClientRuntime client;
        int openCalls;

        CallerClient(ClientRuntime client) {
            this.client = client;
        }
    }

    private final ClusterConfig config;
    private final PartitioningOracle oracle;
    private final HttpGatewaySettings settings;
    private final int maxCallers;
    private final @Nullable Tls tls;

    /** The least recently used comes first. This field and the next are guarded by this. */
    private final Map<String, CallerClient> byName = new LinkedHashMap<>(16, 0.75f, true);

    private boolean closed;

    /** An {@link IllegalArgumentException} says why the gateway's own certificate does not suit the settings. */
    CallerClients(ClusterConfig config, PartitioningOracle oracle, HttpGatewaySettings settings, int maxCallers) {
        this.config = config;
        this.oracle = oracle;
        this.settings = settings;
        this.maxCallers = maxCallers;
        this.tls = Tls.of(config);
        if (tls == null) {
            return;
        }
        boolean knowsCallers = settings.clientAuthority() != null;
        if (knowsCallers && AccessControl.refusalToActForClients(tls.self()) != null) {
            throw new IllegalArgumentException("To pass its clients' names on, the gateway needs an identity from"
                    + " \"rookery certificate --role proxy\"; name that in ROOKERY_IDENTITY.");
        } else if (!knowsCallers && tls.self().role() == PeerIdentity.Role.PROXY) {
            throw new IllegalArgumentException(
                    "A proxy's certificate can only act for clients that show theirs; add --tls-clients.");
        }
    }

    @Override
    public @Nullable Object call(@Nullable X509Certificate caller, Command<?> command) {
        String name = nameOf(caller);
        List<ClientRuntime> evicted = new ArrayList<>();
        CallerClient taken = take(name, evicted);
        try {
            evicted.forEach(ClientRuntime::close);
            return taken.client.call(command);
        } finally {
            synchronized (this) {
                taken.openCalls--;
            }
        }
    }

    /** Ends the calls that are still open. */
    @Override
    public void close() {
        List<CallerClient> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(byName.values());
            byName.clear();
        }
        all.forEach(each -> each.client.close());
    }

    private String nameOf(@Nullable X509Certificate caller) {
        if (tls == null || settings.clientAuthority() == null) {
            return SELF;
        }
        try {
            PeerIdentity peer = tls.peerOf(caller);
            if (peer.role() != PeerIdentity.Role.PROXY) {
                return peer.name();
            }
        } catch (MalformedException otherSubject) {
            // Refused below.
        }
        throw new HttpRoutes.ForbiddenException(
                "The certificate is not that of a client, an admin or a replica of the cluster " + config.name() + ".");
    }

    private synchronized CallerClient take(String name, List<ClientRuntime> evicted) {
        if (closed) {
            throw new NotRunException("The gateway is stopping.");
        }
        CallerClient taken = byName.get(name);
        if (taken == null) {
            String idle = byName.size() < maxCallers ? null : leastRecentlyUsedIdle();
            Tls own = tls == null || name.equals(SELF) ? tls : tls.actingFor(name);
            taken = new CallerClient(
                    new ClientRuntime(config, own, oracle, settings.timeout(), MAX_OPEN_CALLS, false, false));
            if (idle != null) {
                evicted.add(requireNonNull(byName.remove(idle)).client);
            }
            byName.put(name, taken);
        }
        taken.openCalls++;
        return taken;
    }

    private String leastRecentlyUsedIdle() {
        return byName.entrySet().stream()
                .filter(entry -> entry.getValue().openCalls == 0)
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow(() ->
                        new NotRunException("The gateway has open calls of " + maxCallers + " callers; try again."));
    }
}
