package dev.rookery.internal.consensus;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Finds ports to listen on. */
public final class FreePorts {
    private FreePorts() {}

    /**
     * A free port of the loopback address, which the system offers nobody else for about a minute. A closed connection
     * lingers on it, and that does not hinder a server that reuses addresses.
     */
    public static int reserve() {
        InetAddress host = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, host);
                Socket caller = new Socket(host, server.getLocalPort())) {
            // The end that closes first is the one that lingers.
            server.accept().close();
            return caller.getPort();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot find a free port on " + host.getHostAddress() + ".", e);
        }
    }

    /** The exception names the address. */
    public static void requireFree(String host, int port) throws BindException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(host, port));
        } catch (IOException e) {
            throw new BindException(host + ":" + port + ": " + e.getMessage());
        }
    }
}
