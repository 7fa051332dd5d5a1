package dev.rookery.benchmarks.load;

import dev.rookery.benchmarks.process.ClassPaths;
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

    /** The class path of the subject's JVM. Called in the parent, which offers a directory for jars. */
    default List<Path> classPath(Path directory) throws IOException {
        return ClassPaths.current();
    }

    /** The options that the subject's JVM needs. Heap and collector are the same for all, and are not set here. */
    default List<String> jvmOptions() {
        return List.of();
    }

    /**
     * Settings that can change while it runs, of which none is always best. A comparison takes the best in each row.
     */
    default List<String> modes() {
        return List.of("default");
    }

    /** Starts the replicas in this JVM, on loopback. */
    StoreCluster start(ReplicaResources site) throws Exception;
}
