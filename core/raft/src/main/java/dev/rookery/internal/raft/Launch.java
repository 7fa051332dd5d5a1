package dev.rookery.internal.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.engine.DamagedException;
import dev.rookery.internal.engine.DurableSettings;
import dev.rookery.internal.engine.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerProto;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.util.ExitUtils;
import org.apache.ratis.util.ProtoUtils;

/** Starts a Ratis server on a directory, or says in plain words why it cannot. */
final class Launch {
    private Launch() {}

    static RaftServer.Division start(DurableSettings settings, Delivery delivery, ReadIndex readIndex)
            throws IOException {
        // Or a port that is taken would end the JVM.
        ExitUtils.disableSystemExit();
        Ports.requireFree(settings.self().host(), settings.self().enginePort());
        RaftGroupId group =
                RaftGroupId.valueOf(UUID.nameUUIDFromBytes(settings.group().getBytes(UTF_8)));
        Path files = settings.directory().resolve(group.getUuid().toString()).resolve("current");
        boolean first = !Files.exists(settings.directory());
        long closedUpTo = first ? -1 : check(files, settings.snapshot());
        RaftPeer self = Peers.peer(settings.self());
        List<RaftPeer> founders = settings.founders().stream().map(Peers::peer).toList();
        RaftServer server = RaftServer.newBuilder()
                .setServerId(self.getId())
                .setGroup(RaftGroup.valueOf(group, founders.contains(self) ? founders : List.of()))
                .setProperties(Tuning.of(settings))
                .setParameters(Transport.parameters(readIndex, delivery, settings.credentials()))
                .setStateMachine(delivery)
                .setOption(first ? RaftStorage.StartupOption.FORMAT : RaftStorage.StartupOption.RECOVER)
                .build();
        try {
            server.getServerRpc().addRaftPeers(founders);
            // No leader cuts the log back meanwhile.
            return delivery.turnstile().alone(() -> {
                server.start();
                Tuning.started(server.getProperties());
                RaftServer.Division division = server.getDivision(group);
                LogCache.allowEviction(division.getRaftLog(), closedUpTo);
                return division;
            });
        } catch (Exception e) {
            delivery.stop();
            server.close();
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new IOException("The log in " + files + " cannot be opened: " + rootOf(e), e);
        }
    }

    /** Ratis wraps what the system says in words of its own. */
    static Throwable rootOf(Throwable fault) {
        return fault.getCause() == null ? fault : rootOf(fault.getCause());
    }

    /** Returns an index up to which the segments are closed. */
    private static long check(Path files, Checkpoint snapshot) throws IOException {
        Path votes = files.resolve("raft-meta");
        if (!Files.exists(votes)) {
            throw new DamagedException(votes, "it is missing");
        }
        if (snapshot.position() > 0) {
            checkMembers(files.resolve("raft-meta.conf"));
        }
        return Segments.align(files, snapshot);
    }

    /** Once the log is shortened, it is the only record of them. Without it Ratis would go back to the founders. */
    private static void checkMembers(Path file) throws IOException {
        try {
            List<RaftPeerProto> peers = LogEntryProto.parseFrom(Files.readAllBytes(file))
                    .getConfigurationEntry()
                    .getPeersList();
            if (ProtoUtils.toRaftPeers(peers).stream()
                    .map(Peers::member)
                    .toList()
                    .isEmpty()) {
                throw new DamagedException(file, "it names no member");
            }
        } catch (NoSuchFileException e) {
            throw new DamagedException(file, "it is missing");
        } catch (InvalidProtocolBufferException | RuntimeException e) {
            throw new DamagedException(file, "its members cannot be read");
        }
    }
}
