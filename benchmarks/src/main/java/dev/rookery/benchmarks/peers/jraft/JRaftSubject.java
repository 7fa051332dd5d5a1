package dev.rookery.benchmarks.peers.jraft;

import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.process.ClassPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** SOFAJRaft with a synced log, and a client that packs waiting writes into one entry. It takes no snapshots. */
public final class JRaftSubject implements StoreSubject {
    /** SOFAJRaft's libraries in the versions that it names. The module's pom copies them beside this class. */
    private static final List<String> OWN_JARS = List.of(
            "jraft-core",
            "bolt",
            "hessian",
            "sofa-common-tools",
            "netty-all",
            "protobuf-java",
            "disruptor",
            "jctools-core",
            "metrics-core",
            "commons-io",
            "commons-lang3");

    /** A class of each jar that it shares with this JVM. RocksDB is among them, since a second one would add 60 MB. */
    private static final List<String> SHARED_CLASSES = List.of(
            JRaftSubject.class.getName(),
            "dev.rookery.internal.consensus.FreePorts",
            "dev.rookery.internal.testsupport.TcpProxy",
            "org.HdrHistogram.Histogram",
            "org.rocksdb.RocksDB",
            "org.slf4j.Logger",
            "org.slf4j.simple.SimpleLogger");

    @Override
    public String name() {
        return "jraft-batched";
    }

    @Override
    public List<Path> classPath(Path directory) throws IOException {
        List<Path> entries = new ArrayList<>();
        for (String jar : OWN_JARS) {
            entries.add(ClassPaths.extract(JRaftSubject.class, jar + ".jar", directory));
        }
        for (String name : SHARED_CLASSES) {
            entries.add(ClassPaths.entryOf(name));
        }
        return entries;
    }

    @Override
    public List<String> jvmOptions() {
        return List.of(
                // Netty's fast paths need these.
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "-Djava.net.preferIPv4Stack=true",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                // Bolt fails a call while more than the high mark waits for the socket.
                "-Dbolt.channel_write_buf_low_water_mark=" + (128 << 20),
                "-Dbolt.channel_write_buf_high_water_mark=" + (256 << 20));
    }

    @Override
    public StoreCluster start(ReplicaResources site) throws Exception {
        return JRaftGroup.start(site);
    }
}
