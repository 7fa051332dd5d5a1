package dev.rookery.internal.engine;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** Finds out early whether an engine could listen. */
public final class Ports {
    private Ports() {}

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
