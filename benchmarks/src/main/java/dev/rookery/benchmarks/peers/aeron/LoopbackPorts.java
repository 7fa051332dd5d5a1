package dev.rookery.benchmarks.peers.aeron;

import io.aeron.driver.media.PortManager;
import io.aeron.driver.media.UdpChannel;
import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Holds free UDP ports until a media driver binds them, and lets the drivers bind to loopback only. Thread-safe. */
final class LoopbackPorts implements PortManager {
    static final String HOST = "127.0.0.1";

    private final Map<Integer, DatagramSocket> reserved = new ConcurrentHashMap<>();

    /** Returns {@code host:port}. */
    String reserve() throws IOException {
        DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
        reserved.put(socket.getLocalPort(), socket);
        return HOST + ":" + socket.getLocalPort();
    }

    @Override
    public InetSocketAddress getManagedPort(UdpChannel channel, InetSocketAddress address) throws BindException {
        if (!address.getAddress().isLoopbackAddress()) {
            throw new BindException("Aeron may not listen on " + address + ", which is not loopback.");
        }
        DatagramSocket holder = reserved.remove(address.getPort());
        if (holder != null) {
            holder.close();
        }
        return address;
    }

    @Override
    public void freeManagedPort(InetSocketAddress address) {}
}
