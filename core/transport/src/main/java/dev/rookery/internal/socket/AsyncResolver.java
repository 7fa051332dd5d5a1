package dev.rookery.internal.socket;

import static java.util.Objects.requireNonNull;

import io.netty.resolver.AddressResolver;
import io.netty.resolver.AddressResolverGroup;
import io.netty.resolver.InetNameResolver;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Promise;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/** Resolves host names on other threads, so that a slow name server does not block the event loop. */
final class AsyncResolver extends AddressResolverGroup<InetSocketAddress> {
    private final Executor loop;
    /** Each name has one lookup at a time. Results are not cached, so a changed address is picked up. */
    private final Map<String, List<Promise<InetAddress>>> waiting = new HashMap<>();

    AsyncResolver(Executor loop) {
        this.loop = loop;
    }

    @Override
    protected AddressResolver<InetSocketAddress> newResolver(EventExecutor executor) {
        return new InetNameResolver(executor) {
            @Override
            protected void doResolve(String host, Promise<InetAddress> result) throws UnknownHostException {
                if (NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host)) {
                    result.trySuccess(InetAddress.getByName(host));
                } else {
                    waiting.computeIfAbsent(host, AsyncResolver.this::begin).add(result);
                }
            }

            @Override
            protected void doResolveAll(String host, Promise<List<InetAddress>> result) {
                throw new UnsupportedOperationException("A node has one address.");
            }
        }.asAddressResolver();
    }

    /** A lookup cannot be interrupted and may outlive the loop, so it runs on a daemon thread. */
    private List<Promise<InetAddress>> begin(String host) {
        Thread thread = new Thread(() -> lookUp(host), "rookery-lookup");
        thread.setDaemon(true);
        thread.start();
        return new ArrayList<>();
    }

    private void lookUp(String host) {
        try {
            InetAddress address = InetAddress.getByName(host);
            end(host, result -> result.trySuccess(address));
        } catch (UnknownHostException | RuntimeException e) {
            end(host, result -> result.tryFailure(e));
        }
    }

    private void end(String host, Consumer<Promise<InetAddress>> answer) {
        try {
            loop.execute(() -> requireNonNull(waiting.remove(host)).forEach(answer));
        } catch (RejectedExecutionException afterClose) {
            // The loop has closed the sockets that were waiting.
        }
    }
}
