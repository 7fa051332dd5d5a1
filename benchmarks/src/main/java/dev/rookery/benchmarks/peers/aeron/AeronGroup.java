package dev.rookery.benchmarks.peers.aeron;

import dev.rookery.benchmarks.load.ReplicaResources;
import io.aeron.archive.Archive;
import io.aeron.archive.ArchiveThreadingMode;
import io.aeron.archive.client.AeronArchive;
import io.aeron.cluster.ConsensusModule;
import io.aeron.cluster.client.AeronCluster;
import io.aeron.cluster.service.ClusteredService;
import io.aeron.cluster.service.ClusteredServiceContainer;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.concurrent.NoOpLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the members of an Aeron cluster. Each, and the client, has its own media driver, so they talk over UDP. */
final class AeronGroup {
    private static final Logger LOG = LoggerFactory.getLogger(AeronGroup.class);

    /** Data is forced to the disk, as by {@code fdatasync}, before it counts as recorded. The default is 0: never. */
    private static final int SYNC_LEVEL = 1;

    private static final int FRAGMENTS_PER_POLL = 256;
    private static final int SOCKET_BUFFER_BYTES = 2 << 20;

    /** For a network with jumbo frames. The default is 1,408. */
    private static final int MTU_BYTES = 8192;

    private static final String UDP = "aeron:udp?interface=" + LoopbackPorts.HOST;
    private static final String CLIENT_CHANNEL = UDP + "|term-length=16m";
    private static final String LOG_CHANNEL = UDP + "|term-length=64m";
    private static final String CONTROL_CHANNEL = UDP + "|term-length=64k";
    private static final String ANY_PORT_CHANNEL = UDP + "|endpoint=" + LoopbackPorts.HOST + ":0";
    private static final String LOCAL_CHANNEL = "aeron:ipc?term-length=64k";

    /** A member's addresses, in the order of Aeron's list of members. */
    private record Endpoints(String ingress, String consensus, String log, String catchUp, String archive) {
        String inList(int member) {
            return String.join(",", Integer.toString(member), ingress, consensus, log, catchUp, archive);
        }
    }

    private final Path memory;
    private final IdleModes idle;
    private final LoopbackPorts ports = new LoopbackPorts();
    private final List<Endpoints> members = new ArrayList<>();

    AeronGroup(Path memory, IdleModes idle) throws IOException {
        this.memory = memory;
        this.idle = idle;
        while (members.size() < ReplicaResources.REPLICAS) {
            members.add(
                    new Endpoints(ports.reserve(), ports.reserve(), ports.reserve(), ports.reserve(), ports.reserve()));
        }
    }

    void startMember(int member, ClusteredService service) throws IOException {
        String driver = startDriver("member-" + member);
        Path home = Files.createTempDirectory("aeron-");
        File clusterDirectory = home.resolve("cluster").toFile();
        Archive.launch(new Archive.Context()
                .aeronDirectoryName(driver)
                .archiveDir(home.resolve("archive").toFile())
                .fileSyncLevel(SYNC_LEVEL)
                .catalogFileSyncLevel(SYNC_LEVEL)
                .controlChannel(
                        CONTROL_CHANNEL + "|endpoint=" + members.get(member).archive())
                .localControlChannel(LOCAL_CHANNEL)
                .replicationChannel(ANY_PORT_CHANNEL)
                .archiveClientContext(new AeronArchive.Context().controlResponseChannel(ANY_PORT_CHANNEL))
                .recordingEventsEnabled(false)
                .threadingMode(ArchiveThreadingMode.SHARED)
                .idleStrategySupplier(idle::newStrategy)
                .errorHandler(AeronGroup::log));
        ConsensusModule.launch(new ConsensusModule.Context()
                .aeronDirectoryName(driver)
                .archiveContext(localArchive(driver))
                .clusterDir(clusterDirectory)
                .fileSyncLevel(SYNC_LEVEL)
                .clusterMemberId(member)
                // With one candidate, a slow start cannot bring a second election that drops the client.
                .appointedLeaderId(0)
                .electionTimeoutNs(Duration.ofSeconds(2).toNanos())
                .clusterMembers(eachMember("|", id -> members.get(id).inList(id)))
                .ingressChannel(CLIENT_CHANNEL)
                .ingressFragmentLimit(FRAGMENTS_PER_POLL)
                .logChannel(LOG_CHANNEL)
                .consensusChannel(CONTROL_CHANNEL)
                .leaderArchiveControlChannel(CONTROL_CHANNEL)
                .followerCatchupChannel(UDP)
                .replicationChannel(ANY_PORT_CHANNEL)
                // The client's session lasts through the turns of the other subjects.
                .sessionTimeoutNs(Duration.ofHours(1).toNanos())
                .idleStrategySupplier(idle::newStrategy)
                .errorHandler(AeronGroup::log));
        ClusteredServiceContainer.launch(new ClusteredServiceContainer.Context()
                .aeronDirectoryName(driver)
                .archiveContext(localArchive(driver))
                .clusterDir(clusterDirectory)
                .clusteredService(service)
                .logFragmentLimit(FRAGMENTS_PER_POLL)
                .idleStrategySupplier(idle::newStrategy)
                .errorHandler(AeronGroup::log));
    }

    /** Starts a driver for a client that one thread uses. */
    AeronCluster.Context clientContext() throws IOException {
        return new AeronCluster.Context()
                .aeronDirectoryName(startDriver("client"))
                .ingressChannel(CLIENT_CHANNEL)
                .ingressEndpoints(
                        eachMember(",", id -> id + "=" + members.get(id).ingress()))
                .isIngressExclusive(true)
                .egressChannel(CLIENT_CHANNEL + "|endpoint=" + ports.reserve())
                .messageTimeoutNs(Duration.ofMinutes(1).toNanos())
                .idleStrategy(idle.newStrategy())
                .errorHandler(AeronGroup::log);
    }

    private String startDriver(String name) {
        return MediaDriver.launch(new MediaDriver.Context()
                        .aeronDirectoryName(memory.resolve(name).toString())
                        .senderPortManager(ports)
                        .receiverPortManager(ports)
                        .mtuLength(MTU_BYTES)
                        .socketSndbufLength(SOCKET_BUFFER_BYTES)
                        .socketRcvbufLength(SOCKET_BUFFER_BYTES)
                        .initialWindowLength(SOCKET_BUFFER_BYTES)
                        .termBufferSparseFile(false)
                        .ipcTermBufferLength(1 << 20)
                        .threadingMode(ThreadingMode.SHARED)
                        .sharedIdleStrategy(idle.newStrategy())
                        .errorHandler(AeronGroup::log))
                .aeronDirectoryName();
    }

    private static AeronArchive.Context localArchive(String driver) {
        return new AeronArchive.Context()
                .aeronDirectoryName(driver)
                .controlRequestChannel(LOCAL_CHANNEL)
                .controlResponseChannel(LOCAL_CHANNEL)
                .lock(NoOpLock.INSTANCE);
    }

    private String eachMember(String separator, IntFunction<String> text) {
        return IntStream.range(0, members.size()).mapToObj(text).collect(Collectors.joining(separator));
    }

    /** Aeron also reports warnings this way. An error that matters makes a write hang, or the replicas differ. */
    private static void log(Throwable error) {
        LOG.warn("Aeron reported an error", error);
    }
}
