package dev.rookery.benchmarks.load;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A replicated store to measure. It runs in a JVM of its own, which makes it with its public constructor and ends it by
 * halting. To add one, implement this and list it in {@code PeersSuite}.
 */
public interface StoreSubject {

    String name();

    /** The arguments of the subject's constructor. */
    default List<String> arguments() {
        return List.of();
    }

    /** Jars that must come before the usual class path. Called in the parent, which offers a directory for them. */
    default List<Path> jars(Path directory) throws IOException {
        return List.of();
    }

    /** The options that the subject's JVM needs. Heap and collector are the same for all, and are not set here. */
    default List<String> jvmOptions() {
        return List.of();
    }

    /** Starts the replicas in this JVM, on loopback, and returns as many clients as serve it best: a power of two up to 64. */
    List<StoreClient> start(int replicas) throws Exception;
}
