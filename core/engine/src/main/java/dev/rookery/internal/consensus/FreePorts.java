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
     * A free port on the loopback address, which the system hands out to nobody else for about a minute. A closed
     * connection stays in TIME_WAIT on the port, which does not hinder a server that sets SO_REUSEADDR.
     */
    public static int reserve() {
        InetAddress host = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, host);
                Socket caller = new Socket(host, server.getLocalPort())) {
            // The end that closes first is the one that enters TIME_WAIT.
            server.accept().close();
            return caller.getPort();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot find a free port on " + host.getHostAddress() + ".", e);
        }
    }

    /** Checks that the port can be bound. The exception's message names the address. */
    public static void requireFree(String host, int port) throws BindException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(host, port));
        } catch (IOException e) {
            throw new BindException(host + ":" + port + ": " + e.getMessage());
        }
    }
}
