package dev.rookery.internal.raft;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.List;
import org.apache.ratis.thirdparty.io.grpc.EquivalentAddressGroup;
import org.apache.ratis.thirdparty.io.grpc.NameResolver;
import org.apache.ratis.thirdparty.io.grpc.NameResolverProvider;
import org.apache.ratis.thirdparty.io.grpc.NameResolverRegistry;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.StatusOr;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the hosts that gRPC's own resolver refuses. gRPC parses an address as a URI, so it rejects a name with an
 * underscore or with a last label that starts with a digit, and mistakes the hosts {@code dns} and {@code unix} for
 * schemes.
 */
final class HostResolver extends NameResolver {
    private static final String SCHEME = "rookery-host";
    private static final String PREFIX = SCHEME + ":///";

    static {
        // Ratis builds its channels itself, from this registry. No other scheme is affected.
        NameResolverRegistry.getDefaultRegistry().register(new Provider());
    }

    private final String host;
    private final int port;
    private final Args args;
    /** This field and the next are used only in the channel's synchronization context. */
    private @Nullable Listener2 listener;

    private boolean lookingUp;

    private HostResolver(String address, Args args) {
        this.host = address.substring(0, address.lastIndexOf(':'));
        this.port = Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
        this.args = args;
    }

    /**
     * The gRPC target for {@code host:port}: the address itself if gRPC parses it correctly, or else with this scheme.
     */
    static String targetOf(String address) {
        String host = address.substring(0, address.lastIndexOf(':'));
        boolean isScheme = NameResolverRegistry.getDefaultRegistry().getProviderForScheme(host) != null;
        return isScheme || !isUriAuthority(address) ? PREFIX + address : address;
    }

    /** The reverse of {@link #targetOf}. */
    static String addressOf(String target) {
        return target.startsWith(PREFIX) ? target.substring(PREFIX.length()) : target;
    }

    /** Replicas know each other by their certificates, so any valid name will do. */
    @Override
    public String getServiceAuthority() {
        return "replica";
    }

    @Override
    public void start(Listener2 started) {
        listener = started;
        refresh();
    }

    @Override
    public void refresh() {
        if (listener != null && !lookingUp) {
            lookingUp = true;
            args.getOffloadExecutor().execute(() -> {
                ResolutionResult result = ResolutionResult.newBuilder()
                        .setAddressesOrError(lookUp())
                        .build();
                args.getSynchronizationContext().execute(() -> report(result));
            });
        }
    }

    @Override
    public void shutdown() {
        listener = null;
    }

    private StatusOr<List<EquivalentAddressGroup>> lookUp() {
        try {
            InetSocketAddress address = new InetSocketAddress(InetAddress.getByName(host), port);
            return StatusOr.fromValue(List.of(new EquivalentAddressGroup(address)));
        } catch (UnknownHostException e) {
            return StatusOr.fromStatus(Status.UNAVAILABLE.withCause(e));
        }
    }

    private void report(ResolutionResult result) {
        lookingUp = false;
        if (listener != null) {
            listener.onResult2(result);
        }
    }

    private static boolean isUriAuthority(String address) {
        try {
            return new URI("//" + address).getHost() != null;
        } catch (URISyntaxException e) {
            return false;
        }
    }

    private static final class Provider extends NameResolverProvider {
        @Override
        public @Nullable NameResolver newNameResolver(URI target, Args args) {
            return SCHEME.equals(target.getScheme())
                    ? new HostResolver(target.getPath().substring(1), args)
                    : null;
        }

        @Override
        public String getDefaultScheme() {
            return SCHEME;
        }

        @Override
        protected boolean isAvailable() {
            return true;
        }

        /** The lowest, since the provider with the highest gets every target that names no scheme. */
        @Override
        protected int priority() {
            return 0;
        }
    }
}
