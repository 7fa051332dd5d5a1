package com.example.library;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import java.nio.file.Path;

/** Buys a copy of a book. It takes the path of cluster.yaml and the book's key. */
public final class Buyer {
    private Buyer() {}

    public static void main(String[] args) {
        ClusterConfig config = ClusterConfig.load(Path.of(args[0]));
        try (Client client =
                Client.builder(config).oracle(new Library().oracle()).connect()) {
            System.out.println(client.call(new Library.Buy(args[1], 1)) + " on the shelf");
        }
    }
}
