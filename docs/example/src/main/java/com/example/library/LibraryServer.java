package com.example.library;

import dev.rookery.ClusterConfig;
import dev.rookery.Server;
import java.nio.file.Path;

/** Runs one replica. It takes the path of cluster.yaml and the node's name. */
public final class LibraryServer {
    private LibraryServer() {}

    public static void main(String[] args) {
        Server server = Server.start(ClusterConfig.load(Path.of(args[0])), args[1], new Library());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            server.drain();
            server.close();
        }));
        server.stopped().join();
    }
}
