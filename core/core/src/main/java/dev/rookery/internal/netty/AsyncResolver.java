package dev.rookery.internal.netty;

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
import java.util.function.Consumer;

/** Looks up one loop's host names on the side, since a slow name server must not stop its other links. */
final class AsyncResolver extends AddressResolverGroup<InetSocketAddress> {
    private final Executor loop;
    /** A name has one lookup at a time, and its result is not kept, so one that has moved is followed. */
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

    /** A lookup cannot be interrupted, so it may outlast the loop, but does not keep the process alive. */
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
        loop.execute(() -> requireNonNull(waiting.remove(host)).forEach(answer));
    }
}
